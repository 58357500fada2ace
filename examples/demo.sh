#!/usr/bin/env bash
# Runs the segment analysis with the given rowcall, in a home that is removed afterwards.
set -euo pipefail
binary=$1
ROWCALL_HOME=$(mktemp -d)
export ROWCALL_HOME
trap 'rm -rf "$ROWCALL_HOME"' EXIT
cd "$(dirname "${BASH_SOURCE[0]}")/segments"

rowcall() {
  printf '\n$ rowcall %s\n' "$*"
  "$binary" "$@"
}

echo "In examples/segments:"
rowcall sql -f setup.sql
rowcall run segments_query
rowcall run segments_notebook
rowcall logs 2 each_segment --iteration 1
