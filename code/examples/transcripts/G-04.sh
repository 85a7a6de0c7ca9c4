# Exercise 4.2.
build/bin/04-growth --core 3 --max 6 --queue 5 --tasks 10 | tail -n 2
