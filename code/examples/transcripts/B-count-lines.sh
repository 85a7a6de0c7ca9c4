find tests/scenarios/named -name '*.scenario' | build/bin/count-lines 5
echo /dev/zero | build/bin/count-lines 1 2>&1 || echo "exit status $?"
