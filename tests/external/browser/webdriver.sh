# shellcheck shell=sh disable=SC2016 # the single-quoted variables are for jq
# Drives headless Chromium through chromedriver. Source this from a script that has
# `set -eu`, call browser_start, and call browser_stop from an EXIT trap.
# CHROMIUM and CHROMEDRIVER name the programs if they are not on PATH.

browser_fail() {
    echo "browser: $*" >&2
    exit 1
}

# webdriver METHOD PATH [JQ-ARGUMENTS... JQ-BODY]: prints the answer's value as JSON.
webdriver() (
    method=$1 path=$2
    shift 2
    [ $# -gt 0 ] || set -- '{}'
    answer=$(jq -n "$@" | curl -q -sS --noproxy '*' --max-time 120 \
        --fail-with-body -X "$method" --json @- "$browser_url$path") ||
        browser_fail "$path: $(printf '%s' "$answer" | jq -r .value.message)"
    printf '%s' "$answer" | jq -c .value
)

# browser_retry WHAT COMMAND...: repeats the command until it succeeds, for a minute.
browser_retry() {
    browser_awaited=$1 browser_deadline=$(($(date +%s) + 60))
    shift
    until "$@"; do
        [ "$(date +%s)" -lt $browser_deadline ] ||
            browser_fail "gave up waiting for $browser_awaited"
        sleep 0.05
    done
}

browser_start() {
    for browser_tool in "${CHROMIUM:=chromium}" "${CHROMEDRIVER:=chromedriver}" jq curl; do
        command -v "$browser_tool" >/dev/null ||
            browser_fail "$browser_tool is missing: run 'make setup-dev'"
    done
    browser_dir=$(mktemp -d)
    TMPDIR=$browser_dir "$CHROMEDRIVER" --port=0 >"$browser_dir/log" 2>&1 &
    browser_pid=$!
    browser_retry chromedriver grep -qs 'successfully on port' "$browser_dir/log"
    browser_url=http://127.0.0.1:$(sed -n 's/.*successfully on port \([0-9]*\).*/\1/p' \
        "$browser_dir/log")

    browser_flags="--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
    browser_flags="$browser_flags --disable-background-networking --no-proxy-server"
    browser_flags="$browser_flags --disable-component-update --disable-dev-shm-usage"
    # Chromium will not start as root with its sandbox on.
    if [ "$(id -u)" -eq 0 ]; then browser_flags="$browser_flags --no-sandbox"; fi
    browser_session=$(webdriver POST /session --arg binary "$(command -v "$CHROMIUM")" \
        --arg flags "$browser_flags --user-data-dir=$browser_dir/profile" \
        '{capabilities: {alwaysMatch: {"goog:loggingPrefs": {browser: "ALL"},
          "goog:chromeOptions": {$binary, args: ($flags | split(" (?=--)"; ""))}}}}')
    browser_url=$browser_url/session/$(printf '%s' "$browser_session" | jq -r .sessionId)
}

browser_stop() {
    [ -n "${browser_pid:-}" ] || return 0
    if [ -n "${browser_session:-}" ]; then webdriver DELETE '' >/dev/null || true; fi
    kill "$browser_pid" 2>/dev/null || true
    wait "$browser_pid" 2>/dev/null || true
    rm -rf "$browser_dir"
    browser_pid='' browser_session=''
}

browser_open() {
    webdriver POST /url --arg url "$1" '$ARGS.named' >/dev/null
}

# browser_eval EXPRESSION: prints its value, after waiting for it if it is a promise.
browser_eval() {
    browser_value=$(webdriver POST /execute/sync --arg script "return ($1)" \
        --argjson args '[]' '$ARGS.named') || exit 1
    printf '%s' "$browser_value" | jq -r .
}

browser_holds() {
    browser_truth=$(browser_eval "Boolean($1)") || exit 1
    [ "$browser_truth" = true ]
}

# browser_wait EXPRESSION: waits until it is true.
browser_wait() {
    browser_retry "$1" browser_holds "$1"
}

# browser_wait_text SELECTOR TEXT: waits until that element shows the text.
browser_wait_text() {
    browser_wait "$(jq -nr --arg selector "$1" --arg text "$2" \
        '$ARGS.named | @json "document.querySelector(\(.selector))?.innerText.includes(\(.text))"')"
}

browser_element() {
    browser_value=$(webdriver POST /element --arg using 'css selector' --arg value "$1" \
        '$ARGS.named') || exit 1
    printf '%s' "$browser_value" | jq -r '.[]'
}

browser_click() {
    browser_target=$(browser_element "$1")
    webdriver POST "/element/$browser_target/click" '{}' >/dev/null
}

# browser_type SELECTOR KEYS: focuses the element and types. A newline is Enter.
browser_type() {
    browser_target=$(browser_element "$1")
    webdriver POST "/element/$browser_target/value" --arg text "$2" '$ARGS.named' >/dev/null
}

# Prints what the console has gained since the last call: LEVEL SOURCE MESSAGE.
browser_console() {
    browser_value=$(webdriver POST /se/log '{type: "browser"}') || exit 1
    printf '%s' "$browser_value" | jq -r '.[] | "\(.level) \(.source) \(.message)"'
}

browser_devtools() {
    webdriver POST /goog/cdp/execute "{cmd: \"$1\", params: $2}" >/dev/null
}

# browser_viewport WIDTH HEIGHT
browser_viewport() {
    browser_devtools Emulation.setDeviceMetricsOverride \
        "{width: $1, height: $2, deviceScaleFactor: 1, mobile: false}"
}

# browser_scheme light|dark
browser_scheme() {
    browser_devtools Emulation.setEmulatedMedia \
        "{features: [{name: \"prefers-color-scheme\", value: \"$1\"}]}"
}

# browser_screenshot FILE.png
browser_screenshot() {
    browser_value=$(webdriver GET /screenshot) || exit 1
    printf '%s' "$browser_value" | jq -r . | base64 -d >"$1"
}
