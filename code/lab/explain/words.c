#include "words.h"
#include "cli/parse.h"
#include "must.h"

#include <stdio.h>
#include <string.h>

#define SPACE " \t\r\n"

/* The YAML keys that enclose a line, as in "spring.task.". */
struct nest {
    char path[WORD_SIZE];
    struct level {
        size_t indent, outer_length;
    } levels[WORD_SIZE]; /* each adds to the path, so there cannot be more */
    size_t depth;
};

static size_t next_place(size_t *count)
{
    if (*count == MOST_WORDS)
        die(EXIT_BAD_INPUT, "explain: too many settings (the most is %d)", MOST_WORDS);
    return (*count)++;
}

/* Copies the text up to any of `stops` or the end of the line. Returns the rest. */
static const char *take(char *into, const char *text, const char *stops)
{
    size_t length = strcspn(text, stops), line = strcspn(text, "\r\n");

    if (line < length)
        length = line;
    if (length >= WORD_SIZE)
        die(EXIT_BAD_INPUT, "%.20s...: too long (the most is %d bytes)", text,
            WORD_SIZE - 1);
    memcpy(into, text, length);
    into[length] = '\0';
    return text + length;
}

void words_add_option(struct words *words, const char *name, const char *value)
{
    struct word *word = &words->list[next_place(&words->count)];

    take(word->key, name, "");
    take(word->value, value, "");
    word->is_option = true;
}

static const char *take_value(struct word *word, const char *text)
{
    const char quote[] = {*text, '\0'};

    if (*text != '"' && *text != '\'') {
        text = take(word->value, text, SPACE ",;");

        char *end = strstr(word->value, "/>"); /* the shell has eaten the quotes */
        if (end)
            *end = '\0';
        return text;
    }
    text = take(word->value, text + 1, quote);
    if (*text != *quote)
        word_check(word, "the closing quote is missing");
    return text + 1;
}

/* Adds text to the end of a key. */
static void append(char *key, const char *more)
{
    size_t length = strlen(key);

    if (snprintf(key + length, WORD_SIZE - length, "%s", more) >=
        (int)(WORD_SIZE - length))
        die(EXIT_BAD_INPUT, "%.20s...: too long (the most is %d bytes)", key,
            WORD_SIZE - 1);
}

/* Leaves the levels that a line is outside. Returns whether it only opens another. */
static bool follow_nesting(struct nest *nest, const char *text, size_t indent)
{
    char key[WORD_SIZE];
    const char *rest = text + strcspn(text, SPACE "=:");

    while (nest->depth > 0 && nest->levels[nest->depth - 1].indent >= indent)
        nest->path[nest->levels[--nest->depth].outer_length] = '\0';
    if (*rest != ':' || strspn(rest + 1, " \t") != strcspn(rest + 1, "#\r\n") ||
        !strchr(rest, '\n'))
        return false;

    size_t outer_length = strlen(nest->path);
    take(key, text, ":");
    append(nest->path, key);
    append(nest->path, ".");
    nest->levels[nest->depth++] = (struct level){indent, outer_length};
    return true;
}

static void check_key(const char *key, char next)
{
    static const char *const outer_keys[] = {"spring", "server", "pool", "threads",
                                             NULL};
    bool is_known = spelling_find(key, ANY_POOL) != NULL;

    if (next == ':' && find_word(key, outer_keys) >= 0)
        die(EXIT_BAD_INPUT,
            "%s: nested YAML needs its line breaks, so put it in quotes", key);
    if (!is_known && !spelling_is_other(key))
        die(EXIT_BAD_INPUT, "%s: unknown key; the nearest is %s", key,
            spelling_nearest(key));
    if (next != '=' && next != ':')
        die(EXIT_BAD_INPUT,
            is_known
                ? "%s: needs a value, as in %s=VALUE"
                : "%s: needs a value; if it is a file, give its text: \"$(cat %s)\"",
            key, key);
}

/* Another property's value may be anything, such as a list or a URL. */
static const char *skip_value(const char *text)
{
    size_t line = strcspn(text, "\n");

    return text + (text[line] ? line : strcspn(text, SPACE));
}

static const char *take_setting(struct words *words, struct word word, const char *text)
{
    char name[WORD_SIZE];

    text = take(name, text, SPACE "=:");
    if (!*name)
        die(EXIT_BAD_INPUT, "%c: expected a key before it, as in core-size=4", *text);
    append(word.key, name);
    text += strspn(text, " \t");
    check_key(word.key, *text);
    text += 1 + strspn(text + 1, " \t");
    if (!spelling_find(word.key, ANY_POOL)) {
        append(words->others[next_place(&words->other_count)], word.key);
        return skip_value(text);
    }
    text = take_value(&word, text);
    words->list[next_place(&words->count)] = word;
    return text;
}

/* Whether only spaces come before `text` on its line, and how many. */
static bool starts_line(const char *start, const char *text, size_t *indent)
{
    const char *line = text;

    while (line > start && line[-1] == ' ')
        line--;
    *indent = (size_t)(text - line);
    return line == start || line[-1] == '\n';
}

void words_read(struct words *words, const char *text)
{
    const char *start = text;
    struct nest nest = {0};
    bool in_executor = false;
    size_t indent;

    while (*(text += strspn(text, SPACE ",;/>"))) {
        bool is_list_item = nest.depth > 0 && strncmp(text, "- ", 2) == 0;

        if (*text == '#' || is_list_item ||
            (starts_line(start, text, &indent) &&
             follow_nesting(&nest, text, indent))) {
            text += strcspn(text, "\n");
        } else if (*text == '<') {
            in_executor = strncmp(text, "<Executor", strlen("<Executor")) == 0;
            text += strcspn(text, SPACE);
        } else {
            struct word word = {.in_executor = in_executor};

            append(word.key, nest.path);
            text = take_setting(words, word, text);
        }
    }
}

struct quotation word_quote(const struct word *word)
{
    struct quotation quotation;

    snprintf(quotation.text, sizeof quotation.text,
             word->is_option ? "--%s %s" : "%s=%s", word->key, word->value);
    return quotation;
}

void word_check(const struct word *word, const char *problem)
{
    if (problem)
        die(EXIT_BAD_INPUT, "%s: %s", word_quote(word).text, problem);
}
