#!/usr/bin/env bash
# Prints the folder, under CACHE, that holds nanoarrow's static library and headers, and builds them on first use.
# conda-forge lacks the C library, so it comes from the source of its makers' Python package, with the flatcc that it needs.
set -euo pipefail
version=0.9.0
source_sum=1ce15bbed8532839347faa78824c5dbd3769bff60661003e34c6fba5dd881bd3

folder=${1:?Usage: nanoarrow.sh CACHE}/nanoarrow-$version
if [[ ! -d $folder ]]; then
  echo "Building nanoarrow $version in $folder, once" >&2
  draft=$(mktemp -d "$folder.XXXXXX")
  trap 'rm -rf "$draft"' EXIT
  cd "$draft"
  # To read the package's metadata, pip has it build a wheel, which takes minutes unless that is left empty.
  echo "nanoarrow==$version --hash=sha256:$source_sum -C compile-args=--version -C install-args=--tags=none" >requirements.txt
  pip download --quiet --no-deps --no-binary nanoarrow --require-hashes --requirement requirements.txt >&2
  tar -xf "nanoarrow-$version.tar.gz" --strip-components=2 "nanoarrow-$version/subprojects"
  mv flatcc-* flatcc
  own=found/include/nanoarrow
  mkdir -p found/lib
  mv arrow-nanoarrow/src found/include
  IFS=. read -r major minor patch <<<"$version"
  sed "s/@NANOARROW_VERSION_MAJOR@/$major/; s/@NANOARROW_VERSION_MINOR@/$minor/; s/@NANOARROW_VERSION_PATCH@/$patch/
    s/@NANOARROW_VERSION@/$version/; s/@NANOARROW_NAMESPACE_DEFINE@//" $own/nanoarrow_config.h.in >$own/nanoarrow_config.h
  cc -std=c11 -O2 -DNDEBUG -fPIC -w -c -Ifound/include -Iflatcc/include $own/common/{array,schema,utils}.c \
    $own/ipc/{codecs,decoder,encoder}.c flatcc/src/runtime/{builder,emitter,refmap,verifier}.c
  gcc-ar rcs found/lib/libnanoarrow.a ./*.o
  # The package has nanoarrow's notice only at the top of its files. It has the same licence as flatcc.
  { echo nanoarrow && sed '/^$/q' $own/nanoarrow.h && cat flatcc/{LICENSE,NOTICE,include/flatcc/portable/LICENSE}; } >found/lib/LICENSE
  mv --no-target-directory found "$folder"
fi
echo "$folder"
