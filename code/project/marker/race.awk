# awk -v file=pool.c -f race.awk SANITIZER-LOG REPORT: the marker's report, with the two
# lines of the file that ThreadSanitizer's first warning names.

FNR == NR {
    if (tolower($0) ~ /(read|write) of size/ && found < 2) {
        access = tolower($0) ~ /write/ ? "written" : "read"
    } else if (access && (at = index($0, file ":"))) {
        place = substr($0, at + length(file) + 1)
        sub(/[^0-9].*/, "", place)
        said[++found] = access " at line " place
        access = ""
    }
    next
}

/^  Pool:/ && found == 2 { print "  Where:   The memory is " said[2] ", and then " said[1] "." }
/^  In gdb:/ { $0 = "           That also prints ThreadSanitizer's own report." }
{ print }
