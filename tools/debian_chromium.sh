#!/usr/bin/env bash
# Unpacks Debian's Chromium into a new folder. FOLDER/chromium starts it.
set -euo pipefail
folder=${1:?Usage: debian_chromium.sh FOLDER}
"$(dirname "$0")/debian_packages.sh" "$folder" chromium chromium-common

cat >"$folder/fonts.conf" <<'FONTS'
<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">usr/share/fonts</dir>
  <dir>/usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
FONTS
cat >"$folder/chromium" <<'START'
#!/usr/bin/env bash
here=$(dirname "$(realpath "$0")")
FONTCONFIG_FILE=$here/fonts.conf exec "$here/run" usr/lib/chromium/chromium "$@"
START
chmod +x "$folder/chromium"
"$folder/chromium" --version
