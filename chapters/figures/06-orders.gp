rows = "< awk '$2 == \"|\" && $1 ~ /^[0-9]+$/' output/06-tomcat-growth.txt"
set multiplot layout 1,2
set xrange [0.4:7.6]
set yrange [0:7.4]
set xtics 1
set ytics 0,2,6
set xlabel "after task"
set tmargin 3.5
set key at screen 0.5,0.99 center top vertical maxrows 1

# Each order has three columns: result, threads and queued.
do for [side = 0:1] {
    result = 3 + 4 * side
    set title word("Queue-first Threads-first", side + 1)
    plot rows using 1:(column(result + 1) + column(result + 2)) \
            with boxes lc rgb WAITING title "queued", \
        "" using 1:(column(result + 1)) with boxes lc rgb RUNNING title "threads", \
        "" using 1:(strcol(result) eq "rejected" ? 6.6 : NaN) \
            with points pt 2 ps 1 lw 3 lc rgb REFUSED title "refused"
    unset key
}
unset multiplot
