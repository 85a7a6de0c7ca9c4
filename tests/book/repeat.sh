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
        # Sanitizers reserve terabytes of address space, so under them chapter 1 leaves
        # out the experiment that limits it, and prints less.
        if [ -n "${SANITIZED:-}" ] && [ "$name" = 01-thread-per-task ]; then continue; fi
        sed 1d "output/$name.txt" | diff -u - "$printed" ||
            { echo "$name printed something else on run $run"; exit 1; }
    done
done
echo "repeat: $(($# * runs)) passed, 0 failed"
