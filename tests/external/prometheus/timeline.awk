# Usage: awk -v rules=FILE -f timeline.awk fired.txt output/12-metrics.txt
#
# Writes a test for `promtool test rules`. Each table that chapter 12's program prints
# becomes the input series, and at every minute the alerts that are firing must be
# exactly those that fired.txt lists. Nothing here knows what an alert means.
#
# The rules run 30 seconds after each scrape. A sample exactly on the edge of a range
# would be inside it for Prometheus 2 and outside it for Prometheus 3.

function expect(minute,    i, samples) {
    for (i = 1; i <= alerts[title]; i++)
        if (from[title, i] <= minute && minute <= to[title, i])
            samples = samples "{labels: '" labels[title, i] "', value: 1}, "
    print "      - expr: count by (alertname, severity) (ALERTS{alertstate=\"firing\"})"
    print "        eval_time: " (minute + 1) "m"
    print "        exp_samples: [" samples "]"
}

function finish_table(    i) {
    if (!minutes)
        return
    print "  - name: " title "\n    interval: 30s\n    input_series:"
    for (i = 2; i in column; i++)
        print "      - {series: '" series[column[i]] "', values: '" values[i] "'}"
    print "    promql_expr_test:"
    for (i = 0; i < minutes; i++)
        expect(i)
    if (last[title] < minutes)
        proved[title] = 1
    minutes = 0
    split("", values)
}

BEGIN { print "rule_files: ['" rules "']\nevaluation_interval: 1m\ntests:" }

FNR == NR && /^(#|alert |$)/ { next }
FNR == NR && !/^[A-Za-z]+ +[a-z]+ +[0-9]+(-[0-9]+)?$/ { claimed[title = $0] = 1; next }
FNR == NR {
    n = ++alerts[title]
    labels[title, n] = "{alertname=\"" $1 "\", severity=\"" $2 "\"}"
    ends = split($3, range, "-")
    from[title, n] = range[1] + 0
    to[title, n] = range[ends] + 0
    if (to[title, n] > last[title])
        last[title] = to[title, n]
    next
}

/^== / { finish_table(); title = substr($0, 4); next }
title == "The columns" { series[$1] = $2; next }
$1 == "minute" { split($0, column) }
$1 == (minutes + 0) "" {
    for (i = 2; i <= NF; i++)
        values[i] = values[i] (minutes ? " _ " : "_ ") $i
    minutes++
}

END {
    finish_table()
    for (title in claimed)
        if (!(title in proved)) {
            print "fired.txt: the program prints no such minutes: " title > "/dev/stderr"
            exit 1
        }
}
