# Appendix C: a stall, drawn.
build/bin/poollab simulate --rate 70 --timeout 1s --stall 5s --versus queue=40 --plot | sed -n '/^Tasks a second/,$p'
