# shellcheck shell=sh
# For scripts that test a real poolserve. Source it from the project's root; BUILD names
# the build. It sets `work`, a scratch folder, and an EXIT trap that removes the folder
# and ends the server and whatever was passed to `end_at_exit`.
#
#   server_start --core 1 --max 1          sets `url` and `server_pid`
#   wait_for_metric executor_active_threads 1
#   server_stop                            SIGTERM, and the exit status must be 0
#
# The server's standard error is in "$work/server.log".

. code/tools/retry.sh
work=$(mktemp -d)
server_pid=
others=
export no_proxy=127.0.0.1 NO_PROXY=127.0.0.1

clean_up() {
    # shellcheck disable=SC2086 # a list of process ids
    kill $others 2>/dev/null || true
    [ -z "$server_pid" ] || kill -KILL "$server_pid" 2>/dev/null || true
    rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 1' HUP INT TERM

end_at_exit() {
    others="$others $*"
}

fail() {
    echo "${0##*/}: $*" >&2
    tail -n 40 "$work/server.log" >&2
    exit 1
}

# expect WHAT EXPECTED ACTUAL
expect() {
    [ "$2" = "$3" ] || fail "$1: expected '$2', got '$3'"
}

wait_until() {
    retry "$@" || fail "gave up waiting for: $*"
}

server_is_listening() {
    url=$(sed -n '1s/^listening on //p' "$work/server.out")
    [ -n "$url" ] || { kill -0 "$server_pid" 2>/dev/null || fail "poolserve did not start"; false; }
}

server_start() {
    : >"$work/server.out"
    "${BUILD:-build}/bin/poolserve" --port 0 "$@" >"$work/server.out" 2>"$work/server.log" &
    server_pid=$!
    wait_until server_is_listening
}

# A process that has exited is a zombie, or gone if the shell has collected it.
server_has_exited() {
    ! grep -qs '^State:.[^Z]' "/proc/$server_pid/status"
}

# Waits for the server to exit with the given status, or 0.
server_wait() {
    wait_until server_has_exited
    exit_status=0
    wait "$server_pid" || exit_status=$?
    server_pid=
    expect "poolserve's exit status" "${1:-0}" "$exit_status"
}

server_stop() {
    kill -TERM "$server_pid"
    server_wait 0
}

# status_of CURL-ARGUMENT...: prints the status, and keeps the `head` and the `body`.
status_of() {
    curl -s --max-time 60 -o "$work/body" -D "$work/head" -w '%{http_code}' "$@"
}

# has FILE PATTERN, for a file in the scratch folder
has() {
    grep -q "$2" "$work/$1" || fail "no '$2' in: $(cat "$work/$1")"
}

scrape() {
    curl -fsS --max-time 60 "$url/metrics"
}

# sample NAME [LABEL]: reads metrics and prints the sum of the samples called NAME, or of
# those whose labels contain the text LABEL. Fails if there are none.
sample() {
    awk -v name="$1" -v label="${2:-$1}" '
        ($1 == name || index($1, name "{") == 1) && index($0, label) { sum += $NF; found = 1 }
        END { if (found) printf "%.15g\n", sum; exit !found }'
}

metric() {
    scrape | sample "$@"
}

metric_is() {
    [ "$(metric "$1")" = "$2" ]
}

wait_for_metric() {
    wait_until metric_is "$1" "$2"
}
