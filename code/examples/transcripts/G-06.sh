# Exercise 6.2.
build/bin/poollab replay code/exercises/scenarios/06.scenario | grep -e step -e new-thread
