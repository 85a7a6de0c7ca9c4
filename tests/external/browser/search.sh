#!/bin/sh
# Chromium searches the book from its files, by keyboard.
set -eu
. tests/external/browser/webdriver.sh
trap browser_stop EXIT
trap 'exit 1' HUP INT TERM

holds() {
    browser_holds "$2" || browser_fail "search: not so: $1"
}

# keys SELECTOR KEYS, where \ue007 is Enter and \ue015 is Down.
keys() {
    browser_type "$1" "$(jq -nr "\"$2\"")"
}

# Control-A, then the query over what was there.
search() {
    keys '#query' "\\ue009a\\ue000$1"
}

# finds QUERY TEXT: one of the excerpts shows the text.
finds() {
    search "$1"
    holds "$1 finds $2" "document.querySelector('#results').textContent.includes('$2')"
}

browser_start
browser_open "file://$BOOK/04-growth.html"
keys body /
browser_wait "document.activeElement.id === 'query' && document.readyState === 'complete'"

finds reject rejected
finds submit executor_submit
finds REJECTED rejection
finds 'pthread_cond_wait(&' 'pthread_cond_wait(&'

search '<img src=x>.*('
holds 'a query stays text' "!document.querySelector('main img') &&
    document.querySelector('#found').textContent.includes('<img src=x>.*(')"

search 'maximum you never reach\ue015'
keys '#results a:focus' '\ue007'
browser_wait "location.pathname.endsWith('/04-growth.html')"
webdriver POST /back >/dev/null
browser_wait "document.querySelector('#results a')?.textContent === 'The maximum you never reach'"

console=$(browser_console)
[ -z "$console" ] || browser_fail "$console"
echo "check-search: passed"
