# Defaults for every gnuplot figure; draw.sh defines the palette and loads this first.
set encoding utf8
HEIGHT = 360
RESIZE = 'set terminal svg size 480,HEIGHT dynamic noenhanced font "DejaVu Sans,15" round'
@RESIZE

set border 3 back lc rgb IDLE lw 1
set tics nomirror out scale 0.6 textcolor rgb INK
set style line 100 lc rgb "#c08a8f98" lw 1
set grid ytics back ls 100
set key above left horizontal Left reverse samplen 1.5 textcolor rgb INK
set style fill solid 1 noborder
set boxwidth 0.7 relative

set linetype 1 lc rgb RUNNING lw 2.5 pt 7 ps 0.7
set linetype 2 lc rgb WAITING lw 2.5 pt 5 ps 0.7
set linetype 3 lc rgb REFUSED lw 2.5 pt 9 ps 0.7
set linetype 4 lc rgb DONE lw 2.5 pt 13 ps 0.7
set linetype 5 lc rgb IDLE lw 2.5 pt 11 ps 0.7
set linetype cycle 5
