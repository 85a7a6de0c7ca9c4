#include "dump.h"
#include "census.h"
#include "lab/explain/strutil.h"

#include <stdio.h>

struct dump {
    struct census *census;
    struct map ids; /* of the threads in this dump */
    struct thread thread;
    bool in_thread, in_json, json_blocked;
    const char *json_id, *json_name, *json_class, *json_method;
};

struct dump *dump_create(void)
{
    struct dump *dump = arena_allocate(&per_file, sizeof *dump);

    dump->census = census_create();
    dump->ids.arena = &per_file;
    return dump;
}

static void end_thread(struct dump *dump)
{
    if (dump->in_thread && (!dump->in_json || dump->thread.stack.frames))
        census_count(dump->census, &dump->thread);
    dump->in_thread = false;
}

static void start_dump(struct dump *dump)
{
    end_thread(dump);
    census_next_dump(dump->census);
    dump->ids = (struct map){.arena = &per_file};
}

/* A thread that comes round again shows that another dump has begun. */
static void start_thread(struct evidence *evidence, const char *name, const char *id,
                         bool in_json)
{
    struct dump *dump = evidence->dump;

    end_thread(dump);
    if (id) {
        size_t size = strlen(id) + strlen(name) + 2;
        char *key = arena_allocate(&per_file, size);

        snprintf(key, size, "%s %s", id, name);
        if (map_get(&dump->ids, key))
            start_dump(dump);
        map_put(&dump->ids, key, dump);
    }
    dump->thread = (struct thread){name, .place = evidence->place};
    dump->in_thread = true;
    dump->in_json = in_json;
}

static const char *word_at(const char *text)
{
    return arena_copy(&per_file, text, strcspn(text, " "));
}

/* "name" #12 daemon prio=5 ..., or #12 "name" virtual, after any prefix from a log. */
static bool read_header(struct evidence *evidence, const char *line)
{
    const char *open = strchr(line, '"'), *close = strrchr(line, '"'), *id = open;

    if (!open || open == close)
        return false;

    const char *owner = strstr(open, " owned by \"");
    while (owner && owner > open && (close = --owner) && *close != '"')
        continue;
    while (id > line && strchr(DIGITS " ", id[-1]))
        id--;

    bool lists_virtual = id > line && id[-1] == '#' && *id != ' ' && *id != '"' &&
                         (id - 1 == line || strchr(" \t", id[-2]));
    /* A name alone is a header too, but a quoted message is not. */
    bool is_alone = open == line && !strstr(line, ", ") &&
                    (!close[1] || starts_with(close, "\" daemon"));
    if (close <= open ||
        (!lists_virtual && !strstr(close, "prio=") && !strstr(close, " tid=") &&
         !starts_with(close, "\" Id=") && !starts_with(close, "\" - Thread t@") &&
         !starts_with(close, "\" #") && !is_alone))
        return false;
    if (!lists_virtual)
        id = starts_with(close, "\" #") ? close + 2 : strstr(close, "tid=");
    start_thread(evidence, arena_copy(&per_file, open + 1, (size_t)(close - open - 1)),
                 id ? word_at(id) : NULL, false);

    struct thread *thread = &evidence->dump->thread;
    thread->lists_virtual = lists_virtual;
    thread->is_virtual = lists_virtual && starts_with(close, "\" virtual");
    thread->stack.is_blocked =
        strstr(close, " BLOCKED") || strstr(close, "waiting for monitor entry");
    return true;
}

/* Leaves out a module or class loader: "java.base/java.lang.Thread.run(...". */
static void add_frame(struct dump *dump, const char *frame)
{
    for (const char *at = frame; *at && *at != '(' && *at != '$'; at++)
        if (*at == '/')
            frame = at + 1;
    stack_add_frame(&dump->thread.stack, frame);
}

/* "at a.B.c(B.java:1)". JDK 21's dump_to_file leaves out the "at". */
static const char *find_frame(const char *line)
{
    const char *open = strrchr(line, '('), *start = open;

    if (!open || open == line || open[-1] == ' ' || !strchr(open, ')'))
        return NULL;
    while (start > line && start[-1] != ' ' && start[-1] != '\t')
        start--;
    if (start - line >= 3 && starts_with(start - 3, "at "))
        return start;
    return line + strspn(line, " \t") == start && start > line ? start : NULL;
}

/* "- locked <id>", "- waiting to lock <id>" and the like. A thread in Object.wait lists
 * as locked the monitor that it has let go. After the stack, "- <id>" is a held lock.
 */
static void read_lock(struct dump *dump, const char *line)
{
    const char *open = strchr(line, '<');
    struct thread *thread = &dump->thread;

    if (!open || !thread->name || dump->in_json)
        return;

    const char *id = arena_copy(&per_file, open, strcspn(open, ">"));
    if (dump->in_thread && (strstr(line, "- wait") || strstr(line, "- park")))
        thread->awaited = id;
    else if (strstr(line, dump->in_thread ? "- locked <" : "- <0x") &&
             !(thread->awaited && equals(id, thread->awaited)))
        census_hold(dump->census, thread, id);
}

bool dump_read_line(struct evidence *evidence, const char *line)
{
    struct dump *dump = evidence->dump;
    struct stack *stack = &dump->thread.stack;
    const char *frame = dump->in_thread && !dump->in_json ? find_frame(line) : NULL;

    if (!frame && strstr(line, "- "))
        read_lock(dump, line);
    if (frame) {
        add_frame(dump, frame);
    } else if (read_header(evidence, line)) {
        return true;
    } else if (strstr(line, "Full thread dump")) {
        start_dump(dump);
    } else if (strstr(line, "Java-level deadlock")) {
        end_thread(dump);
        census_deadlock(dump->census, evidence->place);
    } else if (dump->in_thread && strstr(line, "Thread.State: ")) {
        stack->is_blocked |= strstr(line, "BLOCKED") != NULL;
    } else if (dump->in_thread && strstr(line, "Carrying virtual thread")) {
        stack->is_carrier = true;
    } else if (!dump->in_thread ||
               !(strstr(line, "- lock") || strstr(line, "- wait") ||
                 strstr(line, "- park") || strstr(line, "- elimin") ||
                 strstr(line, "- blocked"))) {
        /* A paste may be double-spaced, so only a line with words ends a thread. */
        if (line[strspn(line, " \t")] && !dump->in_json)
            end_thread(dump);
        return false;
    }
    return true;
}

bool dump_read_member(struct evidence *evidence, const char *key, const char *value)
{
    struct dump *dump = evidence->dump;
    bool in_thread = dump->in_thread && dump->in_json;

    if (equals(key, "stack") && !strchr(value, '\n') && ends_with(value, ")") &&
        (dump->json_name || in_thread)) {
        if (dump->json_name)
            start_thread(evidence, dump->json_name, dump->json_id, true);
        dump->json_name = dump->json_id = NULL;
        dump->thread.lists_virtual = true;
        dump->thread.stack.is_blocked |= dump->json_blocked;
        dump->json_blocked = false;
        add_frame(dump, value);
        dump->thread.is_virtual |=
            strstr(value, "java.lang.VirtualThread.run(") != NULL;
    } else if (equals(key, "tid")) {
        dump->json_id = value;
    } else if (equals(key, "name")) {
        dump->json_name = value;
    } else if (equals(key, "state")) {
        dump->json_blocked = equals(value, "BLOCKED");
    } else if (equals(key, "threadName")) {
        /* Round a dump in text, this is only the logger's own thread. */
        if (!dump->in_thread || dump->in_json)
            start_thread(evidence, value, NULL, true);
    } else if (in_thread && equals(key, "threadState")) {
        dump->thread.stack.is_blocked = equals(value, "BLOCKED");
    } else if (in_thread && equals(key, "className")) {
        dump->json_class = value;
    } else if (in_thread && equals(key, "methodName")) {
        dump->json_method = value;
    } else {
        return false;
    }
    return true;
}

/* The actuator gives each frame as an object, and repeats it for a monitor. */
void dump_end_object(struct evidence *evidence)
{
    struct dump *dump = evidence->dump;
    char frame[200];

    if (dump->json_class && dump->json_method) {
        snprintf(frame, sizeof frame, "%s.%s(", dump->json_class, dump->json_method);
        add_frame(dump, frame);
    }
    dump->json_class = dump->json_method = NULL;
}

void dump_finish(struct evidence *evidence)
{
    start_dump(evidence->dump);
    census_report(evidence->dump->census, evidence);
}
