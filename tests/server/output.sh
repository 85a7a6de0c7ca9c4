#!/bin/sh
# The server serves, warns and stops whatever has become of its output.
set -eu
. tests/server/lib.sh
: >"$work/server.log"

# With no standard output to read, the port comes from the kernel's table of sockets.
find_url() {
    for inode in $(readlink "/proc/$server_pid"/fd/* | sed -n 's/^socket:.\(.*\).$/\1/p'); do
        port=$(awk -v inode="$inode" '$4 == "0A" && $10 == inode { sub(/.*:/, "", $2); print $2 }' /proc/net/tcp)
        [ -z "$port" ] || { url=http://127.0.0.1:$((0x$port)) && return; }
    done
    return 1
}

# A function, so that each case can give it redirections.
serve() {
    exec "${BUILD:-build}/bin/poolserve" --port 0 --core 1 --max 1
}

refuses_and_stops() {
    server_pid=$!
    wait_until find_url
    curl -s --max-time 60 "$url/events" >"$work/stream" &
    wait_for_metric executor_active_threads 1
    expect "$1: a refusal" 503 "$(status_of "$url/work?ms=0")"
    expect "$1: the next request" 200 "$(status_of "$url/healthz")"
    expect "$1: O_NONBLOCK on the shared pipe" 0 \
        $(($(awk '/^flags:/ { print $2 }' "/proc/$$/fdinfo/5") & 04000))
    server_stop
    wait
}

mkfifo "$work/full" "$work/broken"
exec 5<>"$work/full"
dd if=/dev/zero of="$work/full" bs=4096 count=4096 oflag=nonblock 2>/dev/null &&
    fail "the pipe did not fill"
# shellcheck disable=SC2094 # a reader for just long enough to open the writing end
exec 6<>"$work/broken" 7>"$work/broken" 6<&-

serve >/dev/null 2>&5 &
refuses_and_stops "full standard error"
serve >&5 2>"$work/server.log" &
refuses_and_stops "full standard output"
has server.log '^drained'
serve >&7 2>&7 &
refuses_and_stops "no reader"
serve <&- >&- 2>&- &
refuses_and_stops "closed"
echo "output: full, broken and closed outputs held nothing up"
