# Exercise 7.2.
build/bin/07-rejection --reject discard-oldest --core 2 --max 3 --queue 2 --tasks 8 | grep displaced
