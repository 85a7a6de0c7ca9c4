# Exercise 9.2.
build/bin/poollab replay code/exercises/scenarios/09.scenario | sed 2,6d
