#!/bin/sh
# Prints the playground's model as WebAssembly, wrapped in a script, because a page that
# is opened from a file may load a script but may not fetch a module.
#
#   wasm.sh          compiles it, with clang and lld
#   wasm.sh sign     copies standard input, and adds the line that ends the script
set -eu
sources='code/playground/exports.c code/sim/model.c code/support/submit_result.c'
headers='code/sim/model.h code/executor/internal/rules.h code/support/submit_result.h'

# The checksum lets `make verify` notice an edit on a machine that cannot compile.
sign() {
    script=$(cat)
    # shellcheck disable=SC2086 # lists of files
    printf '%s\n// %s\n' "$script" "$(printf '%s\n' "$script" | cat - $sources $headers | cksum)"
}

if [ "${1:-}" = sign ]; then
    sign
    exit
fi

if ! command -v clang >/dev/null || ! command -v "$(clang -print-prog-name=wasm-ld)" >/dev/null; then
    echo "The playground needs clang and lld: run 'make setup-dev'" >&2
    exit 1
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Linking is a step of its own, or clang would also run wasm-opt wherever it finds one.
for source in $sources; do
    clang --target=wasm32 -std=c11 -Os -ffreestanding -mbulk-memory -fvisibility=hidden \
        -Wall -Wextra -Wconversion -Werror -Icode -Icode/executor -Icode/support \
        -c -o "$scratch/${source##*/}.o" "$source"
done
clang --target=wasm32 -nostdlib -Wl,--no-entry,--export-dynamic,--strip-all \
    -o "$scratch/module" "$scratch"/*.o

sign <<END
// Compiled by \`make figures\` from $sources.
const PLAYGROUND_WASM = \`
$(base64 "$scratch/module")\`;
END
