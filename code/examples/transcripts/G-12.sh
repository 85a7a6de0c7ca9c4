# Exercise 12.2.
build/bin/12-metrics --core 8 --max 20 --queue 20 | grep -A14 'slow climb' | sed -n '3p;$p'
