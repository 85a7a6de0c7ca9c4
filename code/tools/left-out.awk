# Copies a program's output. Where a section says "left out: REASON", because this
# machine cannot show it, copies that section from the file `captured` instead.
function finish() {
    printf "%s", (left_out && (title in old)) ? old[title] : text
    text = ""
    left_out = 0
}

BEGIN {
    while ((getline line <captured) > 0) {
        if (line ~ /^== /) title = line
        old[title] = old[title] line "\n"
    }
    title = ""
}
/^== / { finish(); title = $0 }
/^left out: / { left_out = 1 }
{ text = text $0 "\n" }
END { finish() }
