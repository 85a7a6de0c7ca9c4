/* Finds the lines of text in a file, inside any JSON and without colour codes. */
#include "reader.h"
#include "dump.h"
#include "lab/explain/strutil.h"
#include "messages.h"
#include "metrics.h"
#include "observed.h"

#include <stdlib.h>

struct evidence *evidence_create(struct report *report)
{
    struct evidence *evidence = arena_allocate(&lasting, sizeof *evidence);
    size_t tomcats = 0;

    evidence->report = report;
    evidence->pools.arena = evidence->by_limits.arena = &lasting;
    for (struct pool *pool = report->pools; pool; pool = pool->next) {
        observed_index(evidence, pool);
        if (equals(pool->kind, "tomcat"))
            evidence->only_tomcat =
                tomcats++ == 0 && equals(pool->name, "tomcat") ? pool : NULL;
    }
    return evidence;
}

/* Removes colour codes, and straightens the quotes and dashes of a chat or a mail. */
static void make_plain(char *line)
{
    static const char curly[] = "\x91\x93\x94\x98\x99\x9C\x9D", plain[] = "---''\"\"";
    char *to = strpbrk(line, "\033\xE2");

    if (!to)
        return;
    for (const char *from = to; *from;) {
        const char *mark =
            starts_with(from, "\xE2\x80") && from[2] ? strchr(curly, from[2]) : NULL;

        if (mark) {
            *to++ = plain[mark - curly];
            from += 3;
        } else if (starts_with(from, "\033[")) {
            from += 2 + strspn(from + 2, DIGITS ";");
            from += *from != '\0';
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
}

static void offer_line(struct evidence *evidence, char *line)
{
    make_plain(line);
    if (dump_read_line(evidence, line))
        return;
    messages_read_line(evidence, line);
    metrics_read_line(evidence, line);
}

static void offer_lines(struct evidence *evidence, char *text)
{
    for (char *end; *text; text = end) {
        end = text + strcspn(text, "\n");
        if (*end)
            *end++ = '\0';
        offer_line(evidence, text);
    }
}

/* Decodes, in place, a JSON string whose opening quote is just before `at`. Returns
 * what follows it, or the line break that cut it short. */
static char *decode_string(char *at, bool *is_cut)
{
    char *to = at += strcspn(at, "\\\"\n");

    for (; *at && *at != '"' && *at != '\n'; at++) {
        char c = *at;

        if (c == '\\' && at[1] && at[1] != '\n') {
            c = *++at;
            if (c == 'u' && strspn(at + 1, DIGITS "abcdefABCDEF") >= 4) {
                long code =
                    strtol((char[]){at[1], at[2], at[3], at[4], '\0'}, NULL, 16);

                c = (char)(code > 0 && code < 128 ? code : '?');
                at += 4;
            } else if (strchr("ntr", c)) {
                c = c == 'n' ? '\n' : ' ';
            }
        }
        *to++ = c;
    }
    *is_cut = *at != '"';
    at += *at != '\0';
    *to = '\0';
    return at;
}

/* Walks one JSON value, as far as it looks like JSON, and returns what follows. A log
 * may be cut off anywhere, so nothing here is an error. */
static char *read_json(struct evidence *evidence, char *at)
{
    const char *key = "";
    size_t depth = 0;
    bool is_cut;

    do {
        char c = *at++;

        depth += c == '{' || c == '[';
        depth -= c == '}' || c == ']';
        evidence->place.line += c == '\n';
        if (c == '}')
            dump_end_object(evidence);
        if (c == '\n' && !strchr(" \t\"{}[]", *at))
            break;
        if (c != '"')
            continue;

        char *string = at;
        at = decode_string(at, &is_cut);
        if (!is_cut && at[strspn(at, " ")] == ':')
            key = string;
        else if (!dump_read_member(evidence, key, string) &&
                 (strpbrk(string, " \n") || strstr(string, "..")))
            offer_lines(evidence, string);
        evidence->place.line += is_cut;
        if (is_cut)
            break;
    } while (*at && depth > 0);
    return at;
}

/* Where JSON starts in a line, or NULL. */
static char *find_json(char *line, const char *end)
{
    char *brace = memchr(line, '{', (size_t)(end - line));

    if (!brace || brace[1 + strspn(brace + 1, " \t\n")] != '"')
        return NULL;
    return brace;
}

void read_evidence(struct evidence *evidence, const char *path, char *text)
{
    char *end = NULL;

    evidence->place = (struct place){path, 1};
    evidence->dump = dump_create();
    evidence->messages = messages_create();
    evidence->metrics = metrics_create();
    while (*text) {
        if (!end || end < text)
            end = text + strcspn(text, "\n");

        char *json = find_json(text, end);
        if (json) {
            if (json > text)
                messages_read_line(evidence,
                                   arena_copy(&per_file, text, (size_t)(json - text)));
            text = read_json(evidence, json);
            if (*text == '\n' && text[-1] != '\n') {
                text++;
                evidence->place.line++;
            }
            continue;
        }

        char *line = text;
        text = end + (*end != '\0');
        *end = '\0';
        offer_line(evidence, line);
        evidence->place.line++;
    }
    metrics_finish(evidence);
    messages_finish(evidence);
    dump_finish(evidence);
}
