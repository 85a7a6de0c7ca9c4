#!/bin/sh
# A real Prometheus, on loopback, scrapes a real poolserve and alerts on one rejection.
set -eu
. tests/server/lib.sh

prometheus_is_listening() {
    address=$(sed -n 's/.*msg="Listening on".* address=\([0-9.:]*\).*/\1/p' "$work/prometheus.log")
    [ -n "$address" ] && curl -fs --max-time 60 -o /dev/null "http://$address/-/ready" && return
    kill -0 "$prometheus_pid" 2>/dev/null || fail "$(cat "$work/prometheus.log")"
    false
}

# Whether a query finds any series.
finds() {
    reply=$(curl -fsS --max-time 60 "http://$address/api/v1/query" --data-urlencode "query=$1") ||
        fail "Prometheus did not answer: $1"
    case $reply in *'"metric"'*) ;; *) false ;; esac
}

is_firing() {
    finds "ALERTS{alertname=\"$1\", alertstate=\"firing\"}"
}

check_format() {
    scrape >"$work/page"
    promtool check metrics <"$work/page" || fail "promtool objects to /metrics"
}

server_start --core 1 --max 1
for program in prometheus promtool; do
    command -v $program >/dev/null || fail "no $program; run make setup-dev"
done
check_format

cp code/server/alerts.yml "$work"
cat >"$work/prometheus.yml" <<END
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [alerts.yml]
scrape_configs:
  - job_name: poolserve
    static_configs: [{targets: ["${url#http://}"]}]
END
: >"$work/prometheus.log"
prometheus --config.file="$work/prometheus.yml" --storage.tsdb.path="$work/data" \
    --web.listen-address=127.0.0.1:0 >"$work/prometheus.log" 2>&1 &
prometheus_pid=$!
end_at_exit $prometheus_pid

# A full pool that has refused nobody sets off one alert and not the other.
curl -s -o /dev/null "$url/events" &
end_at_exit $!
wait_until prometheus_is_listening
wait_until is_firing PoolSaturated
if is_firing PoolRejecting; then fail "PoolRejecting fired before any rejection"; fi

# A rule that names a metric which the server does not export would never fire.
grep -o 'executor_[a-z_]*' code/server/alerts.yml >"$work/names"
while read -r name; do
    finds "$name" || fail "the rules use $name, which Prometheus has not seen"
done <"$work/names"

expect "status" 503 "$(curl -s --max-time 60 -o /dev/null -w '%{http_code}' "$url/work?ms=1")"
wait_until is_firing PoolRejecting
check_format

kill $prometheus_pid
wait $prometheus_pid
server_stop
echo "prometheus: /metrics is well formed, and the first rejection fired PoolRejecting"
