HEIGHT = 340; @RESIZE
rows = "< sed -n '/^== A stalled/,/^$/p' output/03-defaults.txt | grep '[0-9]$'"
set xlabel "tasks"
set xrange [0:450]
set yrange [6.6:-0.6]
set xtics 0,100,300
set ytics scale 0
unset grid
set lmargin 13
plot rows using 2:0:(0):2:($0-0.33):($0+0.33):ytic(1) \
         with boxxyerror lc rgb RUNNING title "on a thread", \
     rows using 2:0:2:($2+$3):($0-0.33):($0+0.33) \
         with boxxyerror lc rgb WAITING title "queued", \
     rows using (300):0:(sprintf("%d running", $2)) \
         with labels left offset 0.5,0 textcolor rgb INK notitle
