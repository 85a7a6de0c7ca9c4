# Exercise 14.2.
build/bin/14-speed --slow 3
