# Chapter 13: downloads, which must start at once.
build/bin/poollab size --rate 0.5 --task-time 5m --task-dist exponential --timeout 1h --max-wait 1s | grep -E '^(Threads|Queue)'
