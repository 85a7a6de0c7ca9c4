# make help. Reads lines such as "run: ## CH=4: run one chapter" from the makefiles.
# A target that no group names is listed last, with the checks.
BEGIN {
    groups = split("Start|Read and try|Use the library|Change the book|Measure", title, "|")
    members[1] = "setup all help clean"
    members[2] = "run exercise exercises book pdf epub"
    members[3] = "install uninstall dist"
    members[4] = "setup-dev output figures test check"
    members[5] = "bench"
}

/^[a-z-]+:.*## / {
    target = substr($0, 1, index($0, ":") - 1)
    found[++targets] = target
    text[target] = substr($0, index($0, "## ") + 3)
}

function show(target,    words, settings) {
    if (!(target in text))
        return
    words = text[target]
    delete text[target]
    if (match(words, /^\[?[A-Z]+=[^:]*: /)) {
        settings = substr(words, 1, RLENGTH - 2)
        words = substr(words, RLENGTH + 1)
    }
    printf "  %-17s %s\n", target, words
    if (settings)
        printf "  %-17s   make %s %s\n", "", target, settings
}

END {
    for (group = 1; group <= groups; group++) {
        print title[group]
        count = split(members[group], member, " ")
        for (i = 1; i <= count; i++)
            show(member[i])
        print ""
    }
    print "Check one thing"
    for (i = 1; i <= targets; i++)
        show(found[i])
}
