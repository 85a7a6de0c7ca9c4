# Exercise 5.2.
build/bin/05-queue-or-hand-off --core 8 --max 200 --queue 1 --tasks 20 | sed -n 4,5p
