#include "environment.h"
#include "lab/explain/strutil.h"

#include <ctype.h>

enum {
    MOST_DEPTH = 50,
    MOST_PLACEHOLDERS = 1000, /* in one value, counting those that they lead to */
    LONGEST_VALUE = 4096,
};

struct environment *environment_create(struct report *report)
{
    struct environment *environment = arena_allocate(&lasting, sizeof *environment);
    struct map empty = {.arena = &lasting};

    *environment = (struct environment){report, empty, empty, empty, .profiles = empty};
    return environment;
}

/* a.b-c is A_BC, or in the older form A_B_C. */
static const char *variable_name(const char *key, bool keep_hyphens)
{
    char *name = copied(key, strlen(key)), *end = name;

    for (; *key; key++)
        if (*key != ']' && (*key != '-' || keep_hyphens))
            *end++ = (char)(strchr(".-[", *key) ? '_' : toupper((unsigned char)*key));
    *end = '\0';
    return name;
}

void environment_add(struct environment *environment, struct document *document)
{
    environment->has_settings = true;
    for (struct property *property = document->properties; property;
         property = property->next) {
        property->rank = ++environment->count;
        if (document->input->format == DOTENV) {
            property->overridden = map_put(
                &environment->variables, variable_name(property->key, false), property);
        } else {
            property->overridden =
                map_put(&environment->by_name, property->name, property);
            map_put(&environment->by_key, property->key, property);
        }
    }
}

/* Within one document the usual spelling wins, wherever it stands. */
static void prefer(struct property *usual, struct property *other)
{
    if (!usual || !other || usual->document != other->document ||
        usual->rank >= other->rank)
        return;

    size_t rank = usual->rank;
    usual->rank = other->rank;
    other->rank = rank;
    for (struct property *p = other; p; p = p->overridden)
        if (p->overridden == usual)
            p->overridden = usual->overridden;
    usual->overridden = other;
}

/* Only a key in Boot's canonical form matches the other ways of writing it. */
struct property *environment_find(struct environment *environment, const char *key)
{
    bool is_canonical = !key[strspn(key, "abcdefghijklmnopqrstuvwxyz.-[]" DIGITS)];
    struct property *found[] = {
        map_get(&environment->by_key, key),
        is_canonical ? map_get(&environment->by_name, relaxed(key)) : NULL,
        map_get(&environment->variables, variable_name(key, true)),
        map_get(&environment->variables, variable_name(key, false)),
    };
    struct property *best = NULL;

    for (size_t i = 0; i < sizeof found / sizeof(struct property *); i++)
        for (struct property *p = found[i]; p && !p->is_used; p = p->overridden)
            p->is_used = true;
    prefer(found[0], found[1]);
    prefer(found[3], found[2]);
    for (size_t i = 0; i < sizeof found / sizeof(struct property *); i++) {
        if (!found[i] || found[i] == best || (best && found[i]->rank < best->rank))
            continue;
        if (!found[i]->overridden)
            found[i]->overridden = best;
        best = found[i];
    }
    return best;
}

/* The first `wanted` outside any inner braces, or NULL. */
static const char *find_outer(const char *text, char wanted)
{
    for (size_t depth = 0; *text; text++) {
        if (*text == wanted && depth == 0)
            return text;
        depth += *text == '{';
        depth -= *text == '}' && depth > 0;
    }
    return NULL;
}

/* Maven's @token@, a template's {{ value }} or Spring's #{expression}. */
static bool is_filled_in_later(const char *text)
{
    const char *at = strchr(text, '@');

    return (at && strchr(at + 1, '@')) || strstr(text, "{{") || strstr(text, "#{");
}

struct expansion {
    struct environment *environment;
    struct value *value;
    size_t placeholders;
};

/* NOLINTBEGIN(misc-no-recursion): MOST_DEPTH limits it. */

static const char *expand(struct expansion *expansion, const char *text, size_t depth);

static const char *expand_property(struct expansion *expansion,
                                   const struct property *property, size_t depth)
{
    if (property->document->is_uncertain)
        expansion->value->unknown = "it depends on which profile is active";
    else if (property->document->input->format == DOTENV &&
             strpbrk(property->value, "$`"))
        expansion->value->unknown = "the shell works it out";
    return expand(expansion, property->value, depth);
}

/* `inside` is "name" or "name:default". The name is not quoted if it could be part of a
 * secret: if it is `embedded` in another key's value, or made from one. */
static const char *expand_placeholder(struct expansion *expansion, const char *inside,
                                      bool embedded, size_t depth)
{
    const char *colon = find_outer(inside, ':');
    const char *written = colon ? copied(inside, (size_t)(colon - inside)) : inside;
    const char *name = expand(expansion, written, depth);
    const struct property *property = environment_find(expansion->environment, name);
    const char *shown = embedded || strchr(written, '{') ? "..." : written;

    if (property)
        return expand_property(expansion, property, depth);
    if (!colon || starts_with(name, "random.")) {
        expansion->value->unknown =
            formatted("${%.100s} is not set in these files", shown);
        return "";
    }
    assume(expansion->environment->report,
           formatted("${%.100s} is not set elsewhere, so its default applies.", shown));
    return expand(expansion, colon + 1, depth);
}

static const char *expand(struct expansion *expansion, const char *text, size_t depth)
{
    struct value *value = expansion->value;
    const char *done = "", *start, *end;

    if (depth > MOST_DEPTH || ++expansion->placeholders > MOST_PLACEHOLDERS)
        refuse(value->place, "%.200s: its placeholders form a circle, or are too many",
               value->key);
    if (strnlen(text, LONGEST_VALUE) == LONGEST_VALUE)
        value->unknown = "it is too long";
    while (!value->unknown && (start = strstr(text, "${")) != NULL &&
           (end = find_outer(start + 2, '}')) != NULL) {
        const char *inside = copied(start + 2, (size_t)(end - start - 2));
        bool embedded = depth > 0 && (*done || start > text || end[1]);

        done = formatted("%s%.*s%s", done, (int)(start - text), text,
                         expand_placeholder(expansion, inside, embedded, depth + 1));
        if (strlen(done) >= LONGEST_VALUE)
            value->unknown = "it is too long";
        value->is_indirect = true;
        text = end + 1;
    }
    return value->unknown ? "" : formatted("%s%s", done, text);
}

/* NOLINTEND(misc-no-recursion) */

static struct value finish(struct value value, const char *text)
{
    if (!value.unknown && is_filled_in_later(text))
        value.unknown = "a build tool, a template or an expression fills it in";
    value.text = value.unknown ? NULL : text;
    return value;
}

struct value environment_resolve(struct environment *environment, struct value value)
{
    struct expansion expansion = {environment, &value, 0};
    const char *text = expand(&expansion, value.text, 0);

    if (value.is_indirect && !environment->has_settings)
        assume(environment->report, "No settings file sets the placeholders.");
    return finish(value, text);
}

struct value environment_get(struct environment *environment, const char *key)
{
    const struct property *property = environment_find(environment, key);
    struct value value = {.key = key};
    struct expansion expansion = {environment, &value, 0};

    if (!property)
        return value;
    value.place = property->place;

    const char *text = expand_property(&expansion, property, 0);
    return finish(value, text);
}
