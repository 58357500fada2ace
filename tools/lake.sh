#!/usr/bin/env bash
# Runs a command of cargo on src/lake. What it builds stays under CACHE, for every clone.
set -euo pipefail
cache=${1:?Usage: lake.sh CACHE COMMAND [ARG...]}
command=$2
shift 2
PATH=$(./dev environment src/lake/toolchain.yml)/bin:$PATH
export CARGO_TARGET_DIR=$cache/lake
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=gcc CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=gcc CC=gcc
cd src/lake
exec cargo "$command" "$@"
