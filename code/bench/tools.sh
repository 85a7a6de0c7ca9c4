#!/bin/sh
# tools.sh tools|commands SCRATCH-DIRECTORY. `tools` prints raw rows for poollab, the
# book's build and its page scripts, at a usual size and at ten times that. These are whole
# times, so a growth of 10 keeps pace. `commands` times what a reader types, once.
set -eu
workload=$1
work=$2/$1
poollab=$BUILD/bin/poollab
size=''
mkdir -p "$work/tree"
cp -R Makefile README.md .ci chapters code output tests "$work/tree"

# timed NAME COMMAND...
timed() {
    name=$1
    shift
    began=$(date +%s%N)
    "$@" >"$work/said" 2>&1 || { tail "$work/said" >&2 && exit 1; }
    took=$(($(date +%s%N) - began))
    if [ -n "$size" ]; then
        printf 'tools\t%s@%dx\tms\t%de-6\n' "$name" "$size" $took
    else
        printf 'commands\t%s\ts\t%de-9\n' "$name" $took
    fi
}

make_there() {
    env -u BUILD -u CFLAGS MAKEFLAGS= make -C "$work/tree" "$@"
}

# Chapter 3's dump, with its threads renumbered into as many pools as it takes.
write_dump() {
    awk -v RS= -v ORS='\n\n' -v want=$((500 * size)) '
        NR == 1 { print }
        /^"/ && /ThreadPoolExecutor/ { kinds[n++] = $0 }
        END {
            for (i = 0; i < want; i++) {
                thread = kinds[i % n]
                sub(/^"[^"]*"/, "\"pool-" int(i / 25) "-thread-" i % 25 + 1 "\"", thread)
                print thread
            }
        }' output/measured/03-thread-dump.txt >"$work/dump-$size"
}

# The example shop, among classes of 10 KB. One class in 50 makes a pool.
write_project() {
    cp -R code/examples/shop "$work/project-$size"
    awk -v RS='\f' -v want=$((500 * size)) -v to="$work/project-$size/src/main/java/shop" '
        { text[NR] = $0 }
        END {
            for (i = 0; i < want; i++) {
                class = text[i % 50 ? 2 : 1]
                gsub(/MailConfig|Workloads|mailPool/, "&" i, class)
                print class >(file = to "/Class" i ".java")
                close(file)
            }
        }' code/examples/shop/src/main/java/shop/MailConfig.java code/bench/Workloads.java
}

# Each chapter is `size` times as long.
write_book() {
    for chapter in chapters/*.md; do
        {
            head -n 1 "$chapter"
            for _ in $(seq "$size"); do sed '1d; /^<!-- navigation -->/,$d' "$chapter"; done
        } >"$work/tree/$chapter"
    done
}

time_poollab() {
    timed 'replay, 500 steps' "$poollab" replay "$work/scenario-$size"
    timed 'explain, 500 threads' "$poollab" explain "$work/dump-$size"
    timed 'explain, 500 classes' "$poollab" explain "$work/project-$size"
    timed 'simulate, 60k clients' "$poollab" simulate --rate 1000 --task-time 7ms \
        --task-dist exponential --duration "${size}m"
    timed 'simulate, overload, 60k' "$poollab" simulate --preset tomcat --rate 1000 \
        --task-time 1s --timeout 2s --attempts 3 --duration "${size}m"
    timed 'simulate, connections, 60k' "$poollab" simulate --virtual --rate 1000 \
        --p50 25ms --p99 600ms --connections 16 --hold 12ms --slow 8s --duration "${size}m"
}

tools() {
    for size in 1 10; do
        {
            echo 'pool core=4 max=8 queue=unbounded'
            echo "submit $((500 * size))"
            yes 'finish oldest' | head -n $((500 * size))
        } >"$work/scenario-$size"
        write_dump
        write_project
        for _ in $(seq "$ROUNDS"); do time_poollab; done
        timed 'size, 450 a second' "$poollab" size --rate $((450 * size)) --p50 25ms \
            --p99 600ms --timeout 3s --connections $((8 * size)) --hold 12ms
        write_book
        timed book make_there BUILD="build-$size" book
        node code/bench/pages.js "$work/tree/build-$size/book" "$size" "$ROUNDS"
    done
}

commands() {
    timed 'make all' make_there all
    timed 'make test' make_there test
    timed 'make project, one stage' make_there project POOL=code/project/solutions/pool.c STAGE=1
    timed 'make project, all eight' make_there project POOL=code/project/solutions/pool.c
}

case $workload in
tools) tools ;;
commands) commands ;;
esac
