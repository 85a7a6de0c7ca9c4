# Exercise 16.2.
build/bin/16-build-your-own --preemptions 1 | sed -n 5,6p
