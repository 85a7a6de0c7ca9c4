#!/bin/sh
# transcript.sh BIN FILE: runs the commands in FILE, one to a line, and prints each with
# its output. Where they say build/bin they get BIN, and for /tmp a scratch folder.
#
# A transcript that talks to poolserve has these as well:
#
#   # server: OPTIONS     starts it. The text says 127.0.0.1:8080; a free port is used
#   COMMAND &             a client that must print nothing until the server is stopped
#   # metric: NAME VALUE  waits, unseen, until /metrics says so
#   # until: COMMAND      repeats a command, unseen, until it succeeds
#   kill %1; wait         stops the server gracefully and waits for the clients
#
# Each try of an unseen wait is a request, and the server counts it. In the output,
# carriage returns are dropped and the value of a Date header becomes "(varies)".
set -eu
. code/tools/retry.sh
bin=$1
file=$2
scratch=$(mktemp -d)
shown=127.0.0.1:8080
address=$shown
server=

# The reader's proxy and curl settings must not change what is printed.
export no_proxy='*' CURL_HOME="$scratch"
touch "$scratch/.curlrc" "$scratch/log"

# The background clients end when their server does.
clean_up() {
    if [ -n "$server" ]; then kill -KILL "$server" 2>/dev/null || true; fi
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

fail() {
    cat "$scratch/log" >&2
    echo "$file: failed: $line" >&2
    exit 1
}

run() {
    "$bin/time-limit" 60 sh -c "$(printf '%s' "$1" |
        sed "s|/tmp/|'$scratch'/|g; s|build/bin/|'$bin'/|g; s|$shown|$address|g")"
}

start_server() {
    echo "\$ build/bin/poolserve${1:+ $1} 2>/dev/null &"
    mkfifo "$scratch/greeting"
    # shellcheck disable=SC2086 # the words of the options
    "$bin/poolserve" --port 0 $1 >"$scratch/greeting" 2>"$scratch/log" &
    server=$!
    exec 4<"$scratch/greeting"
    read -r greeting <&4 || fail
    echo "$greeting"
    address=${greeting##*/}
}

stop_server() {
    kill "$server"
    wait "$server" || fail
    server=
    wait
    cat <&4
}

repeat_until() {
    retry run "$1" >/dev/null || fail
}

await_metric() {
    repeat_until "curl -s $shown/metrics | grep -Eqx '${1% *}(\{.*\})? ${1#* }'"
}

while IFS= read -r line <&3; do
    case $line in '#'* | '') ;; *) printf '$ %s\n' "$line" ;; esac
    case $line in
    '# server:'*) start_server "$(echo "${line#*:}" | sed 's/^ *//')" ;;
    '# metric: '*) await_metric "${line#*: }" ;;
    '# until: '*) repeat_until "${line#*: }" ;;
    '#'* | '') ;;
    'kill %1; wait') stop_server ;;
    *' &') run "${line% &}" & ;;
    *) run "$line" || fail ;;
    esac
done 3<"$file" </dev/null >"$scratch/printed"

tr -d '\r' <"$scratch/printed" | sed "s|$address|$shown|g; s/^Date: .* GMT$/Date: (varies)/"
