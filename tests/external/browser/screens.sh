#!/bin/sh
# Chromium opens the HTML book in BOOK on a phone and a desktop, light and dark. No page
# may write to the console, use the network, scroll sideways or ignore the colour scheme.
set -eu
. tests/external/browser/webdriver.sh
trap browser_stop EXIT
trap 'exit 1' HUP INT TERM
cd "$BOOK"

# The pages that show source files share a template, so the largest of each kind will do.
# shellcheck disable=SC2012 # the book chooses these names
pages=$(ls -S -- *.html | awk -F . '!/^file-/ || !seen[NF > 2 ? $(NF - 1) : "folder"]++')

# Prints what is wrong with the open page, with its hidden answers shown.
faults() {
    browser_eval "(() => {
        document.querySelectorAll('details').forEach(answer => answer.open = true);
        const page = document.documentElement;
        const excess = page.scrollWidth - page.clientWidth;
        const ink = getComputedStyle(document.body).color.match(/\d+/)[0];
        return [
            excess > 0 && 'scrolls sideways by ' + excess + ' pixels',
            (ink > 127 ? 'dark' : 'light') !== '$scheme' && 'is not $scheme',
            ...performance.getEntriesByType('resource').map(({name}) =>
                /^(http|ws)/.test(name) && 'asks the network for ' + name),
        ].filter(Boolean).join('\n');
    })()"
    browser_console
}

browser_start
# Offline, a request goes nowhere, and is an error in the console on any machine.
browser_devtools Network.enable '{}'
browser_devtools Network.emulateNetworkConditions \
    '{offline: true, latency: 0, downloadThroughput: -1, uploadThroughput: -1}'

passed=0 failed=0
for width in 360 1280; do
    browser_viewport $width 800
    for scheme in light dark; do
        browser_scheme $scheme
        for page in $pages; do
            browser_open "file://$BOOK/$page"
            found=$(faults)
            if [ -z "$found" ]; then
                passed=$((passed + 1))
            else
                failed=$((failed + 1))
                printf '%s\n' "$found" | sed -n "s/^./$page, $width wide, $scheme: &/p" >&2
            fi
        done
    done
done
echo "screens: $passed passed, $failed failed"
[ $failed -eq 0 ]
