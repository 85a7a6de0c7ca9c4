#!/bin/sh
# Records chapter 16's ThreadSanitizer report and gdb backtrace, from two of the planted
# faults. Addresses and thread ids vary, so they go in output/measured.
set -eu
pool=$BUILD/pool.c
scratch=$(mktemp -d)
trap 'rm -rf "$scratch" "$pool"' EXIT

# replay FAULT [OPTION]: has the marker find the fault, then runs the command it gives.
replay() {
    awk -v names="$1" -f code/project/edit.awk tests/project/wrong.txt \
        code/project/solutions/pool.c >"$pool"
    command=$(make project POOL="$pool" 2>&1 | grep -o 'make project .*REPLAY=.*' | head -n 1)
    sh -c "$command ${2:-}" 2>&1
}

{
    echo '== ThreadSanitizer'
    replay count-without-lock </dev/null | sed -n '/^WARNING/,/Location is/p' | sed '$d'
    echo '== gdb'
    echo '(gdb) thread apply all bt'
    printf '%s\n' 'set print address off' 'set print frame-arguments presence' \
        'thread apply all bt' | replay signal-for-broadcast DEBUGGER=gdb |
        sed -n '/^Thread [0-9]* (/,$p' | grep -e '^Thread' -e " at $pool:"
} >"$scratch/reports"

if ! grep -q 'Previous write' "$scratch/reports" || ! grep -q pool_destroy "$scratch/reports"; then
    echo "Nothing was recorded: this needs gdb, and a compiler with ThreadSanitizer." >&2
    exit 1
fi
cp "$scratch/reports" output/measured/16-reports.txt
