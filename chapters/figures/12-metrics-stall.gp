HEIGHT = 440; @RESIZE
rows = "< sed -n '/^== A stall/,/^$/p' output/12-metrics.txt | grep '^ '"
set multiplot layout 2,1 margins 0.2,0.97,0.18,0.96 spacing 0,0.08
unset key
set xrange [0:11]
set xtics 1

set format x ""
set ylabel "active / max"
set yrange [-0.08:1.1]
set ytics 0,0.5,1
set label 1 "warning above 0.8" at 10.9,0.68 right textcolor rgb INK
plot 0.8 lc rgb IDLE dt 2 lw 1.5, rows using 1:4 with linespoints lt 1

set format x "%g"
set xlabel "minute"
set ylabel "oldest wait (s)"
set yrange [-18:250]
set ytics 0,100,200
set label 1 "critical above 30 s" at 10.9,58 right
plot 30 lc rgb IDLE dt 2 lw 1.5, rows using 1:6 with linespoints lt 2
unset multiplot
