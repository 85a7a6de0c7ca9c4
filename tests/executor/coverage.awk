# Turns gcov's summary into a table, and fails if the total is under `least` per cent.
# gcov names each file before its figures, and gives the total last, with no name.

/^File / { name = substr($2, 2, length($2) - 2) }

/^Lines executed:/ {
    percent = substr($2, length("executed:") + 1) + 0
    printf "%-28s %6.2f%% of %d lines\n", name ? name : "coverage: in all", percent, $4
    name = ""
}

END {
    if (percent < least) {
        print "coverage: under " least "%"
        exit 1
    }
}
