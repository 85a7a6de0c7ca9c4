#!/bin/sh
# Installs the packages in package-lock.json into .tools/browser, unless they are there.
set -eu

from=tests/external/browser
to=.tools/browser
if cmp -s $from/package-lock.json $to/installed.json; then exit 0; fi

mkdir -p $to
cp $from/package.json $from/package-lock.json $to
(cd $to && npm ci --ignore-scripts --no-audit --no-fund --loglevel error >/dev/null)
cp $from/package-lock.json $to/installed.json
echo "setup: installed puppeteer-core into $to"
