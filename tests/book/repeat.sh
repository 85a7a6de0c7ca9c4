#!/bin/sh
# repeat.sh RUNS PROGRAM...: each run must succeed and print the captured output.
set -eu
runs=$1
shift
printed=$(mktemp)
trap 'rm -f "$printed"' EXIT

for program; do
    name=${program##*/}
    for run in $(seq "$runs"); do
        timeout 120 "$program" >"$printed" || { echo "$name failed on run $run"; exit 1; }
        captured=output/$name.txt
        { head -n 1 "$captured" && cat "$printed"; } |
            awk -v captured="$captured" -f code/tools/left-out.awk | diff -u "$captured" - ||
            { echo "$name printed something else on run $run"; exit 1; }
    done
done
echo "repeat: $(($# * runs)) passed, 0 failed"
