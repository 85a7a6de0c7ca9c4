#!/bin/sh
# plant.sh COMPILER...: plants each fault of faults.txt in a copy of one of the library's
# files, links that with the rest of OBJECTS, and requires the search to find it.
set -eu

faults=tests/executor/explore/faults.txt
work=$BUILD/planted
mkdir -p "$work"

grep '^== ' "$faults" | while read -r _ name file case words; do
    awk -v names="$name" -f code/project/edit.awk "$faults" "code/executor/$file" \
        >"$work/$file"
    others=$(echo "$OBJECTS" | tr ' ' '\n' | grep -v "/explored/${file%.c}.o")
    # shellcheck disable=SC2086 # a list of files
    "$@" -o "$work/explore" "$work/$file" $others -lm
    if "$work/explore" "$case" >"$work/report" || ! grep -q "$words" "$work/report"; then
        cat "$work/report"
        echo "check-explore: $case does not report '$words' for the fault $name"
        exit 1
    fi
done
echo "explore: all $(grep -c '^== ' "$faults") planted faults were found"
