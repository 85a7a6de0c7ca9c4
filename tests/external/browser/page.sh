#!/bin/sh
# Chromium drives the live page, and meets both fates of a refused EventSource.
set -eu
. tests/server/lib.sh
. tests/external/browser/webdriver.sh
trap 'browser_stop; clean_up' EXIT

open_page() {
    server_start --retry-after 100ms --retry-jitter 100ms "$@"
    browser_open "$url/"
    browser_wait_text '#link' Live
    browser_click '#hold [value="60000"]'
}

close_page() {
    browser_open about:blank
    server_stop
}

subscribe_to_a_full_pool() {
    open_page --core 2 --max 4 "$@"
    browser_click '#add-four'
    browser_wait_text '#saturation' 100%
    browser_click '#subscribe'
}

a_503_closes_the_stream_for_good() {
    subscribe_to_a_full_pool
    browser_wait_text '#fate' 'Closed for good'
    browser_click '#hang-up'
    browser_wait_text '#busy' '0 of 4'
    expect "the stream's readyState" 2 "$(browser_eval source.readyState)"
    expect "refusals" 1 "$(metric executor_rejected_tasks_total)"
    close_page
}

a_shed_stream_comes_back() {
    subscribe_to_a_full_pool --shed-streams
    browser_wait '/200: ([3-9]|\d\d+)\. Events: 0/.test(document.body.innerText)'
    browser_click '#hang-up'
    browser_wait_text '#fate' 'Receiving events'
    browser_wait_text '#busy' '1 of 4'
    close_page
}

the_page_keeps_a_connection_for_its_numbers() {
    open_page
    browser_click '#subscribe'
    browser_click '#add-four'
    browser_type '#add-four' ' '
    browser_wait_text '#reply' '4 not sent'
    curl -q -s "$url/events" >/dev/null &
    end_at_exit $!
    browser_wait_text '#busy' '6 of 200'
    close_page
}

a_queue_and_a_refusal_are_shown_on_a_phone() {
    browser_viewport 360 740
    browser_scheme dark
    open_page --core 1 --max 1 --queue 2
    browser_click '#add-four'
    browser_wait_text '#reply' '503 SERVICE_SATURATED'
    browser_wait_text '#queued' '2 waiting'
    expect "the page's width" true \
        "$(browser_eval 'document.documentElement.scrollWidth <= innerWidth')"
    close_page
}

a_frozen_server_is_shown_as_frozen() {
    open_page --core 1 --max 1 --reject caller-runs
    browser_click '#add-four'
    browser_wait_text '#link' 'No answer'
    browser_click '#hang-up'
    browser_wait_text '#link' Live
    close_page
}

browser_start
a_503_closes_the_stream_for_good
a_shed_stream_comes_back
the_page_keeps_a_connection_for_its_numbers
a_queue_and_a_refusal_are_shown_on_a_phone
a_frozen_server_is_shown_as_frozen
browser_console >"$work/console"
# Chromium logs each 503 as a network error; anything else is the page's fault.
expect "the console" "" "$(grep -v '^SEVERE network ' "$work/console")"
echo "page: a 503 closed the EventSource for good, and a shed one came back"
