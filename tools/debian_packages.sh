#!/usr/bin/env bash
# Unpacks Debian's packages, and the libraries that this machine lacks, into a new folder. FOLDER/run PROGRAM starts
# one of their programs. It needs no root, and changes nothing else.
set -euo pipefail
folder=${1:?Usage: debian_packages.sh FOLDER PACKAGE...}
shift
mkdir -p "$(dirname "$folder")"
work=$(realpath "$(mktemp -d "$folder.XXXXXX")")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists,archives}/partial "$work/tree"

# The machine's sources and its record of what is installed still hold. Its hooks would write outside this folder.
cat >"$work/apt.conf" <<EOF
Dir::State::lists "$work/lists";
Dir::Cache "$work";
Dir::Cache::archives "$work/archives";
Debug::NoLocking "true";
Acquire::Retries "3";
#clear APT::Update;
#clear DPkg;
EOF
# One source that is down need not matter, and the next command fails if it does.
apt-get -c "$work/apt.conf" -qq update || true
apt-get -c "$work/apt.conf" -qq install --download-only --reinstall --no-install-recommends "$@"
# A newer C library would not match the machine's loader.
rm -f "$work"/archives/libc6_*.deb
printf '%s\0' "$work"/archives/*.deb | xargs -0 -I {} dpkg-deb --extract {} "$work/tree"

cat >"$work/tree/run" <<'RUN'
#!/usr/bin/env bash
here=$(dirname "$(realpath "$0")")
libraries=$(printf '%s:' "$here"/{,usr/}lib/*-linux-gnu{,/pulseaudio})
LD_LIBRARY_PATH=${libraries%:} exec "$here/$1" "${@:2}"
RUN
chmod +x "$work/tree/run"
# The folder appears whole or not at all. Another run may have made it meanwhile.
mv --no-target-directory "$work/tree" "$folder" || [[ -x $folder/run ]]
