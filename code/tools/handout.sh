#!/bin/sh
# handout.sh FOLDER: takes the solutions and answers out of an unpacked source archive.
# Appendix K says what goes and what remains.
set -eu
cd "$1"

# Whoever made the archive may have done the exercises, so every starter is cut afresh.
STAGE=0 sh code/project/project.sh solution >code/project/pool.c
cp code/project/pool.c code/project/starter.c
for solution in code/exercises/solutions/*.c; do
    starter=code/exercises/${solution##*/}
    awk -f code/exercises/starter.awk "$solution" >"$starter"
    cp "$starter" "$solution"
done

rm -r code/project/solutions tests/project code/exercises/checks/answers.txt \
    code/examples/transcripts/G-*.sh output/transcripts/G-*.txt

for page in chapters/*.md; do
    awk '
        /^<!-- listing: code\/project\/solutions\// {
            print "(The handout leaves out this listing. Writing it is part of the project.)"
            until = "```"
        }
        FILENAME ~ /-answers\.md$/ && $0 == "<details>" {
            getline
            if (/>Answer</) until = "</details>"; else print "<details>"
        }
        until { if ($0 == until) until = ""; next }
        { print }' "$page" >page.new
    mv page.new "$page"
done
