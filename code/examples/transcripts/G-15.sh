# Exercise 15.2.
build/bin/poollab simulate --rate 300 --p50 40ms --p99 900ms --timeout 2s --virtual --connections 10 --hold 20ms --slow 10s --versus connection-timeout=1s | grep -E '  A  |late |got no|most tasks'
