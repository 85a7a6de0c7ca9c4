# awk -v names='A B' -f edit.awk EDITS SOURCE: prints SOURCE with those edits, in order.
#
# An edit starts at a line "== NAME", and blank lines divide it into changes. A change is
# written as in a diff: "-" removes a line, "+" adds one, and a space keeps one. "-..."
# removes every line up to the next one named. Indentation is ignored in matching, and
# each change must match in exactly one place. Other lines are comments.

function fail(cause) {
    print "edit.awk: " cause > "/dev/stderr"
    exit 1
}

function trim(text) {
    sub(/^ +/, "", text)
    return text
}

# Tries edit[first..last] at source[at]. Returns the line after the match, or 0, and
# leaves the replacement in new[1..added].
function try(first, last, at,    i) {
    added = 0
    for (i = first; i <= last; i++) {
        if (edit[i] ~ /^\+/) {
            new[++added] = substr(edit[i], 2)
        } else if (edit[i] == "-...") {
            while (at <= count && trim(source[at]) != trim(substr(edit[i + 1], 2)))
                at++
        } else {
            if (at > count || trim(source[at]) != trim(substr(edit[i], 2)))
                return 0
            if (edit[i] ~ /^ /)
                new[++added] = source[at]
            at++
        }
    }
    return at
}

function change(first, last,    at, found, matches, after, rest, kept, i) {
    for (at = 1; at <= count; at++)
        if (try(first, last, at)) {
            found = at
            matches++
        }
    if (matches != 1)
        fail(ARGV[1] ":" first ": this change matches in " matches + 0 " places")
    for (after = try(first, last, found); after <= count; after++)
        rest[++kept] = source[after]
    count = found - 1
    for (i = 1; i <= added; i++)
        source[++count] = new[i]
    for (i = 1; i <= kept; i++)
        source[++count] = rest[i]
}

function apply(name,    first, last) {
    if (!(name in start))
        fail(ARGV[1] " has no edit named " name)
    for (first = start[name]; first <= edits && edit[first] !~ /^== /; first = last + 1) {
        for (last = first; edit[last] ~ /^[-+ ]/ && edit[last + 1] ~ /^[-+ ]/; )
            last++
        if (edit[first] ~ /^[-+ ]/)
            change(first, last)
    }
}

FNR == NR {
    edit[edits = FNR] = $0
    if ($1 == "==")
        start[$2] = FNR + 1
    next
}

{ source[++count] = $0 }

END {
    wanted = split(names, list, " ")
    for (n = 1; n <= wanted; n++)
        apply(list[n])
    for (n = 1; n <= count; n++)
        if (source[n] != "" || (n < count && source[n + 1] != ""))
            print source[n]
}
