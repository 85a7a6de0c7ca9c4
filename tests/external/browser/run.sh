#!/bin/sh
# Runs NAME.test.js from this folder, and prints one line unless a test fails.
set -eu

if ! command -v node >/dev/null || [ ! -d .tools/browser/node_modules ]; then
    echo "This needs node and puppeteer-core: run make setup-dev" >&2
    exit 1
fi
if ! report=$(node --test-reporter=spec "tests/external/browser/$1.test.js" 2>&1); then
    printf '%s\n' "$report" >&2
    exit 1
fi
printf '%s\n' "$report" | sed -n "s/.* pass \([0-9]*\)$/check-$1: \1 passed/p"
