#include "print.h"
#include "strutil.h"

#include <stdio.h>

static void print_string(const char *text)
{
    if (!text) {
        fputs("null", stdout);
        return;
    }
    putchar('"');
    for (text = printable(text); *text; text++) {
        if (*text == '"' || *text == '\\')
            putchar('\\');
        putchar(*text);
    }
    putchar('"');
}

static void print_member(const char *name, const char *text)
{
    printf(", \"%s\": ", name);
    print_string(text);
}

static void print_limit(const char *name, long value)
{
    if (value < 0 || value == UNBOUNDED)
        print_member(name, value < 0 ? NULL : "unbounded");
    else
        printf(", \"%s\": %ld", name, value);
}

static void print_origin(const char *name, const struct limit *limit)
{
    print_member(name, limit->place.file ? place_text(limit->place) : NULL);
}

void print_json_report(const struct report *report)
{
    const char *comma = "";

    fputs("{\"pools\": [", stdout);
    for (const struct pool *pool = report->pools; pool; pool = pool->next) {
        fputs("\n  {\"name\": ", stdout);
        print_string(pool->name);
        print_member("kind", pool->kind);
        print_limit("core", pool->core.value);
        print_limit("max", pool->max.value);
        print_limit("queue", pool->queue.value);
        print_member("where", place_text(pool->place));
        print_origin("core_set_at", &pool->core);
        print_origin("max_set_at", &pool->max);
        print_origin("queue_set_at", &pool->queue);
        print_member("application", pool->application);
        print_member("seen", pool->seen);
        printf(", \"virtual\": %s}%s", pool->virtual_threads ? "true" : "false",
               pool->next ? "," : "");
    }
    fputs("],\n \"findings\": [", stdout);
    for (size_t code = 0; code < CODE_COUNT; code++) {
        for (const struct finding *f = report->findings[code]; f; f = f->next) {
            printf("%s\n  {\"code\": \"%s\"", comma, codes[code].name);
            print_member("pool", f->pool ? f->pool->name : NULL);
            print_member("where", place_text(f->place));
            print_member("text", f->text);
            print_member("change", f->change);
            print_member("read", f->passage);
            putchar('}');
            comma = ",";
        }
    }
    fputs("],\n \"assumed\": [", stdout);
    for (const struct assumption *a = report->assumptions; a; a = a->next) {
        fputs("\n  ", stdout);
        print_string(a->text);
        fputs(a->next ? "," : "", stdout);
    }
    puts("]}");
}
