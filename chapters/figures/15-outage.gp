rows = "< sed -n '/^== In time/,/^$/p' output/15-connections.txt | grep '^ *[0-9]'"
set xrange [0:30]
set yrange [-1:45]
set ytics 10
set xlabel "seconds"
set ylabel "answers in time"
set object 1 rect from 2, graph 0 to 17, graph 1 behind fc rgb IDLE fs transparent solid 0.25 noborder
plot rows using ($1+0.5):2 with lines lt 4 title "14 threads, queue 10", \
     rows using ($1+0.5):3 with lines lc rgb INK lw 1.5 dt 2 title "a thread for each"
