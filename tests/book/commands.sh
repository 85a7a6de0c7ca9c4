#!/bin/sh
# commands.sh FILE.md...: runs each ```sh block in a copy of the project, with a home
# folder of its own. block.sh says how. BUILD names a finished build, to save compiling.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
watchdog=300

mkdir -p "$scratch/home" "$scratch/tmp" "$scratch/blocks" "$scratch/project/build"
cp -pR Makefile README.md .ci .clang-* chapters code output tests "$scratch/project"
cp -pR "$BUILD/bin" "$BUILD/lib" "$BUILD/obj" "$BUILD/book" "$BUILD/book.d" \
    "$BUILD/book.problems" "$scratch/project/build"
ln -s "$PWD/.tools" "$scratch/project/.tools"
cd "$scratch/project"
# The reader's answers may be right already. Without them, the starters come back.
rm -f code/exercises/[0-9]*.c code/project/pool.c

# Writes each block to a file named for where it is, unless an earlier one was the same.
# A command that goes on over several lines becomes one line.
awk -v blocks="$scratch/blocks" '
    /^[ >]*```sh *$/ { place = FILENAME ":" FNR; indent = index($0, "`"); text = ""; next }
    place && /^[ >]*``` *$/ {
        sub(/.*\//, "", place)
        if (!seen[text]++) { printf "%s", text >(blocks "/" place); close(blocks "/" place) }
        place = ""
    }
    place {
        goes_on = sub(/\\$/, "") || /(\||&&)$/
        text = text substr($0, indent) (goes_on ? "" : "\n")
    }' "$@"

# A goal that is only mentioned in a sentence or a table must at least exist.
# shellcheck disable=SC2016 # the backquotes are Markdown
goals=$(grep -oh '`make [^`]*`' "$@" | tr -d '`' | tr ' ' '\n' | grep -x '[a-z][a-z-]*[a-z]' |
    grep -vx make | sort -u | xargs)
echo "make -n $goals" >"$scratch/blocks/goals-in-prose"

passed=0 failed=0
for block in "$scratch"/blocks/*; do
    if env -i PATH="$PATH" HOME="$scratch/home" TMPDIR="$scratch/tmp" CI="${CI:-}" \
        PREFIX="$scratch/home/.local" TOMCAT_JARS="$TOMCAT_JARS" \
        timeout -k 5 $watchdog bash -o pipefail tests/book/block.sh "$block" \
        </dev/null >"$scratch/log" 2>&1; then
        passed=$((passed + 1))
        sed -n "s/^planned, not run: /commands: ${block##*/}: &/p" "$scratch/log"
    else
        [ $? -ne 124 ] || echo "not finished after $watchdog seconds" >>"$scratch/log"
        failed=$((failed + 1))
        echo "${block##*/}: this block does not run:" >&2
        tail -n 20 "$scratch/log" | sed 's/^/    /' >&2
    fi
done
echo "commands: $passed passed, $failed failed"
[ $failed -eq 0 ]
