#!/bin/sh
# Chromium plays recorded scenarios in the playground, by mouse and by keyboard. What
# the page shows after each step must be what the real JDK or Tomcat did.
set -eu
. tests/external/browser/webdriver.sh
work=$(mktemp -d)
trap 'browser_stop; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

# shows WHAT EXPECTED EXPRESSION
shows() {
    shown=$(browser_eval "$3")
    [ "$shown" = "$2" ] || browser_fail "$1: expected '$2', got '$shown'"
}

# says SELECTOR TEXT
says() {
    shows "$1" "$2" "document.querySelector('#playground $1').textContent.trim()"
}

click() {
    browser_click "#playground $1"
}

# Keys as WebDriver numbers them, for jq to decode.
TAB='\ue004' ENTER='\ue007' SPACE='\ue00d' UP='\ue013' RIGHT='\ue014'

# Sends keys to whatever has the focus.
press() {
    webdriver POST /actions "{actions: [{type: \"key\", id: \"keys\", actions:
        [\"$1\" | split(\"\")[] | {type: (\"keyDown\", \"keyUp\"), value: .}]}]}" >/dev/null
}

# Control-A, then the value over what was there.
set_number() {
    browser_type "#playground [name=$1]" "$(jq -nr '"\ue009a\ue000"')$2"
}

# Takes the words of a scenario's first line. The Tomcat side always prestarts.
configure() {
    browser_open "file://$BOOK/06-tomcat-growth.html"
    for setting; do
        case $setting in
        growth=*) pool=.${setting#*=} ;;
        queue=unbounded) click '[name=unbounded]' ;;
        core=* | max=* | queue=*) set_number "${setting%=*}" "${setting#*=}" ;;
        reject=*) click "[value=${setting#*=}]" ;;
        esac
    done
}

# Prints a trace's row for the step, from what is drawn.
row() {
    browser_eval "(pool => {
        const tasks = row => [...pool.querySelectorAll(row)].map(chip => +chip.textContent);
        const runs = ids => ids.map((id, i) => id - 1 !== ids[i - 1] ? ',' + id
            : id + 1 !== ids[i + 1] ? '-' + id : '').join('').slice(1) || '-';
        const news = pool.querySelector('.news');
        return ['$1', news.textContent.match(/^Task (\d+)/)?.[1] ?? '-', news.dataset.result,
            tasks('.threads button').length, runs(tasks('.threads .running').sort((a, b) => a - b)),
            runs(tasks('.queue .waiting'))].join(' ');
    })(document.querySelector('$pool'))"
}

# The playground has no shutdown, so a scenario is played up to its first one.
play() {
    sed '/^shutdown/,$d; /^#/d' "$1" | while read -r step rest; do
        # shellcheck disable=SC2086 # the settings are words
        case $step in
        pool) configure $rest ;;
        submit)
            for _ in $(seq 2 "${rest:-1}"); do click '[name=submit]' && row submit; done
            click '[name=submit]'
            ;;
        finish) click "$pool button[data-task='$rest']" ;;
        expire) click '[name=expire]' ;;
        *) browser_fail "$1: the playground has no step '$step'" ;;
        esac
        row "$step"
    done
}

matches_the_recording() {
    scenario=tests/scenarios/named/$1
    awk '$1 == "shutdown" { exit } NR > 1 { print $1, $2, $3, $4, $6, $7 }' \
        "$scenario.trace" >"$work/recorded"
    play "$scenario.scenario" >"$work/shown"
    diff -u "$work/recorded" "$work/shown" || browser_fail "$1 differs from its trace"
}

# Leaves motion reduced, so that no later click is aimed at a moving task.
tasks_glide_unless_motion_is_reduced() {
    moving="(document.querySelector('[name=submit]').click(), document.getAnimations().length > 0)"
    configure
    shows "motion" true "$moving"
    browser_devtools Emulation.setEmulatedMedia \
        '{features: [{name: "prefers-reduced-motion", value: "reduce"}]}'
    configure
    shows "reduced motion" false "$moving"
}

the_keyboard_is_enough() {
    configure
    browser_type '#playground [name=core]' ''
    press "$TAB$UP$TAB$TAB$TAB$TAB$ENTER$SPACE$ENTER" # max 5, and three tasks
    says .spoken "JDK pool: Task 3 waits in the queue because every thread is busy and the\
 queue has room. Threads 2 of 5. Queue 1 of 2. Tomcat pool: Task 3 gets a new thread because\
 every thread is busy and there are fewer than max. Threads 3 of 5. Queue 0 of 2."
    press "$TAB$TAB$TAB$ENTER$TAB$TAB$TAB$RIGHT$ENTER" # let time pass, then the second thread
    says '.queue-first .news' 'Task 2 finishes, and its thread takes task 3 from the head of the queue.'
    shows "the focus" 'Finish task 3' document.activeElement.ariaLabel
}

a_change_of_setting_replays_the_steps() {
    browser_open "file://$BOOK/07-rejection.html"
    click '[name=submit]'
    says '.queue-first .news strong' 'Task 5 runs on the caller'
    click '[value=discard]'
    says '.queue-first .news strong' 'Task 5 is silently dropped'
    click '[name=undo]'
    click '[name=oldest]'
    says '.threads-first .news strong' 'Task 1 finishes,'
    click '[name=clear]'
    says '.queue-first .threads b' '0 of 2'
}

impossible_settings_are_explained() {
    configure core=5
    says .problem 'Core is above max. Lower core, or raise max.'
    shows "submit is disabled" true "document.querySelector('[name=submit]').disabled"
    for core in -1 1.5 1e99 e; do
        set_number core $core
        says .problem 'Core must be a whole number from 0 to 200.'
    done
    configure max=0
    says .problem 'Max must be a whole number from 1 to 200.'
    configure queue=0 reject=discard-oldest
    says .problem 'Discard-oldest needs a queue to discard from.'
    set_number queue 1
    says .problem ''
}

the_largest_pool_fits_a_phone() {
    browser_viewport 320 700
    browser_open "file://$BOOK/04-growth.html"
    set_number max 200
    click '[name=unbounded]'
    browser_eval "Array.from({length: 251}, () => document.querySelector('[name=burst]').click())" >/dev/null
    says .problem 'The playground takes 1000 tasks. Clear it to go on.'
    says '.queue-first .queue b' '996, no limit'
    says '.threads-first .threads b' '200 of 200'
    shows "the page fits" true 'document.documentElement.scrollWidth <= innerWidth'
}

print_keeps_only_the_still_figure() {
    browser_devtools Emulation.setEmulatedMedia '{media: "print"}'
    shows "what is printed" 'true false' "[playground.previousElementSibling.querySelector('svg'),
        playground].map(part => part.checkVisibility()).join(' ')"
}

browser_start
tasks_glide_unless_motion_is_reduced
for name in bounded-queue tomcat-growth tomcat-reuses-idle shrink policy-discard-oldest; do
    matches_the_recording $name
done
the_keyboard_is_enough
a_change_of_setting_replays_the_steps
impossible_settings_are_explained
the_largest_pool_fits_a_phone
print_keeps_only_the_still_figure
browser_console >"$work/console"
[ ! -s "$work/console" ] || browser_fail "the console says: $(cat "$work/console")"
echo "playground: it shows what the JDK and Tomcat did, by mouse and by keyboard"
