rows = "< awk '$1 ~ /^[0-9]+$/' output/04-growth.txt"
set xlabel "after task"
set ylabel "tasks in the pool"
set xtics 1,2
set ytics 4
set xrange [0.4:17.9]
set yrange [0:17.8]
plot rows using 1:($3 + $4) with boxes lc rgb WAITING title "queued", \
     rows using 1:3 with boxes lc rgb RUNNING title "threads", \
     rows using 1:(strcol(2) eq "rejected" ? $3 + $4 + 1 : NaN) \
         with points pt 2 ps 1.3 lw 3 lc rgb REFUSED title "refused"
