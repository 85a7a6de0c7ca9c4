#!/bin/sh
# curl --retry meets a 503, takes its delay from Retry-After, and is then served.
set -eu
. tests/server/lib.sh

# Left to itself curl would wait 1 second, so 2 can only come from the header.
server_start --core 1 --max 1 --retry-after 2s --retry-jitter 0
curl -q -s "$url/events" >/dev/null &
holder=$!
end_at_exit $holder
wait_for_metric executor_active_threads 1

curl -q --fail --no-progress-meter --retry 30 -o "$work/body" "$url/work?ms=1" \
    2>"$work/curl.log" &
client=$!
end_at_exit $client
wait_until grep -qs 'error: 503' "$work/curl.log"
kill $holder

wait $client || fail "curl gave up: $(cat "$work/curl.log")"
grep -q heldMs "$work/body" || fail "curl was not served: $(cat "$work/body")"
tr -d '\n' <"$work/curl.log" | grep -q ' 2 seconds' ||
    fail "curl did not follow Retry-After: $(cat "$work/curl.log")"
server_stop
echo "curl-retry: recovered from a 503"
