# shellcheck shell=sh
# retry COMMAND...: repeats a command until it succeeds. Fails if it has not after a
# minute, which is a watchdog and not a measurement.
retry() {
    retry_deadline=$(($(date +%s) + 60))
    until "$@"; do
        [ "$(date +%s)" -lt "$retry_deadline" ] || return 1
        sleep 0.02 2>/dev/null || sleep 1 # POSIX promises only whole seconds
    done
}
