# make help. Reads lines such as "run: ## CH=4: run one chapter" from the makefiles.
# A target that no group names is listed last, with the checks.
BEGIN {
    groups = split("Start|Read and try|Practise and teach|Use the library|" \
        "Change the book|Measure and record", title, "|")
    members[1] = "setup all help clean"
    members[2] = "run book pdf epub"
    members[3] = "exercise exercises project project-solution project-diff handout"
    members[4] = "install uninstall dist"
    members[5] = "setup-dev output figures verify test check"
    members[6] = "bench real-pool java-output debugger-output"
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
    print "Check one thing (appendix I lists every check)"
    for (i = 1; i <= targets; i++)
        show(found[i])
}
