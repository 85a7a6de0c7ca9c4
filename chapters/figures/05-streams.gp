HEIGHT = 500; @RESIZE
rows(title) = "< awk '/^==/ { on = $0 == \"== " . title . "\" } on && $1 ~ /^[0-9]+$/' " \
    . "output/05-queue-or-hand-off.txt"
set multiplot layout 2,1
set lmargin 8
set xrange [0:950]
set yrange [20.8:0.2]
set xtics 300
set ytics (1, 9, 17)
set grid xtics noytics
set ylabel "stream"
set key inside top right vertical

bars = 'using 3:1:3:4:($1-0.36):($1+0.36) with boxxyerror lc rgb RUNNING'
set title "A queue of 300" offset 0,-0.6
plot rows("Streams behind a queue") @bars notitle, \
    "" using 2:($5 > 0 ? $1 : NaN):2:3:($1-0.36):($1+0.36) \
        with boxxyerror lc rgb WAITING title "waiting", \
    keyentry with boxes lc rgb RUNNING title "running"

set title "A hand-off"
set xlabel "seconds"
plot rows("Streams handed off, task by task") @bars notitle
unset multiplot
