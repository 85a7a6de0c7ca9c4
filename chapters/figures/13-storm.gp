HEIGHT = 480; @RESIZE
rows = "< sed -n '/^== The storm/,/^$/p' output/13-sizing.txt | grep '^ *[0-9]'"
set xrange [0:31]
set yrange [-10:450]
set ytics 100
set ylabel "tasks a second"
set object 1 rect from 10, graph 0 to 12, graph 1 behind fc rgb IDLE fs transparent solid 0.25 noborder
set arrow 1 from 0,160 to 31,160 nohead dt 2 lc rgb IDLE lw 1.5
set label 2 "the pool's limit" at 30.5,190 right textcolor rgb INK
set key at screen 0.55,0.99 center top vertical maxrows 1 width -4
set multiplot
set tmargin at screen 0.91; set bmargin at screen 0.58
set label 1 "unbounded\nqueue" at 0.5,390 textcolor rgb INK
plot rows using ($1+0.5):2 with lines lc rgb INK lw 1.5 title "arrived", \
     rows using ($1+0.5):3 with lines lt 4 title "answered in time"
unset key
set tmargin at screen 0.48; set bmargin at screen 0.15
set xlabel "seconds"
set label 1 "queue of 16"
plot rows using ($1+0.5):4 with lines lc rgb INK lw 1.5, \
     rows using ($1+0.5):5 with lines lt 4
unset multiplot
