# Reads `pdftotext -bbox` and fails on a word outside the margins set in print.css.
# The running head and the page number stand in the middle of theirs.

BEGIN { FS = "\""; margin = 72; slack = 1; overhang = 6 }

/<page / { page++; width = $2; height = $4 }

/<word / {
    words++
    left = $2; top = $4; right = $6; bottom = $8
    furniture = near((top + bottom) / 2, margin / 2) || near((top + bottom) / 2, height - margin / 2)
    # A font's box is taller than its line, so it may overhang a little.
    too_tall = top < margin - overhang || bottom > height - margin + overhang
    if (left < margin - slack || right > width - margin + slack || (too_tall && !furniture)) {
        gsub(/ *<[^>]*>/, "")
        print "workbook.pdf: page " page ": outside the margins: " $0
        faults++
    }
}

function near(a, b) { return a - b < 4 && b - a < 4 }

END {
    if (!words) print "workbook.pdf: no text found"
    if (faults || !words) exit 1
    print "check-pdf: " words " words on " page " pages, all inside the margins"
}
