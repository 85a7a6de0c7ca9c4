# Exercise 13.2.
build/bin/poollab simulate --timeout 1s --stall 5s --attempts 2 --versus queue=56 | grep 'to recover'
build/bin/poollab simulate --timeout 1s --stall 5s --attempts 2 --rate 25 | grep 'to recover'
