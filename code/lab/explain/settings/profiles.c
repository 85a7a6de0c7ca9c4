#include "profiles.h"
#include "lab/explain/strutil.h"

#include <stdlib.h>

#define ON_PROFILE "spring.config.activate.onprofile"
#define INCLUDE "spring.profiles.include"

enum {
    MOST_DEPTH = 50
};

struct expression {
    const struct environment *environment;
    const char *at;
    struct place place;
};

static char peek(struct expression *expression)
{
    expression->at += strspn(expression->at, " \t\n");
    return *expression->at;
}

/* NOLINTBEGIN(misc-no-recursion): MOST_DEPTH limits it. */

static bool evaluate(struct expression *expression, size_t depth);

static bool evaluate_term(struct expression *expression, size_t depth)
{
    char first = peek(expression);
    size_t length = strcspn(expression->at, "()&|!,");

    if (depth > MOST_DEPTH || (!length && first != '!' && first != '('))
        refuse(expression->place, "the profile expression is malformed");
    expression->at += length ? length : 1;
    if (length)
        return map_get(&expression->environment->profiles,
                       trimmed(expression->at - length, length)) != NULL;
    if (first == '!')
        return !evaluate_term(expression, depth + 1);

    bool result = evaluate(expression, depth + 1);
    expression->at += peek(expression) == ')';
    return result;
}

static bool evaluate(struct expression *expression, size_t depth)
{
    bool result = evaluate_term(expression, depth);
    char sign = peek(expression);

    while (peek(expression) == '&' || peek(expression) == '|') {
        if (*expression->at++ != sign)
            refuse(expression->place,
                   "a profile expression that mixes & and | needs ()");

        bool next = evaluate_term(expression, depth);
        result = sign == '&' ? result && next : result || next;
    }
    return result;
}

/* NOLINTEND(misc-no-recursion) */

bool profiles_match(const struct environment *environment, const char *text,
                    struct place place)
{
    struct expression expression = {environment, text, place};
    bool result = false;

    for (; peek(&expression); expression.at += peek(&expression) == ',')
        result |= evaluate(&expression, 0);
    return result;
}

/* Whether it is `name`, or an item of the list `name`. */
static bool is_named(const struct property *property, const char *name)
{
    return starts_with(property->name, name) &&
           strchr("[", property->name[strlen(name)]);
}

static const struct property *find_in(const struct document *document, const char *name)
{
    for (const struct property *p = document->properties; p; p = p->next)
        if (is_named(p, name))
            return p;
    return NULL;
}

/* The NAME of application-NAME.yml, or NULL. */
static const char *profile_of(const struct input *input)
{
    const char *name = last_part(input->path, '/'), *dot = strrchr(name, '.');

    if (!starts_with(name, "application-") || !dot || input->format == DOTENV)
        return NULL;
    name += strlen("application-");
    return copied(name, (size_t)(dot - name));
}

/* The property in force, or else the one that a given document has. */
static const struct property *find_for(struct environment *early, const char *key,
                                       const struct document *document)
{
    const struct property *property = environment_find(early, key);

    while (document && property && property->document != document)
        property = property->overridden;
    return property;
}

/* A list is written with commas, or item by item. It comes from one document: this one,
 * or if that is NULL, the highest that has it. Returns NULL if it is unset. */
static const char *get_list(struct environment *early, const char *key,
                            const struct document *document)
{
    const struct property *whole = find_for(early, key, document);
    const struct property *item = find_for(early, formatted("%s[0]", key), document);
    bool by_item = item && (!whole || item->rank > whole->rank);
    const char *list = NULL;

    for (size_t i = 0; i < (by_item ? MOST_DEPTH : 1); i++) {
        const struct property *p =
            by_item ? find_for(early, formatted("%s[%zu]", key, i), item->document)
                    : whole;

        if (!p)
            break;

        struct value value = environment_resolve(
            early, (struct value){p->key, p->place, .text = p->value});
        early->profiles_unknown |= value.unknown != NULL;
        list = formatted("%s,%s", list ? list : "", value.text ? value.text : "");
    }
    return list;
}

/* Each profile is followed by the members of its group.
 * NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH limits it. */
static void activate(struct environment *early, const char *list, size_t depth)
{
    while (list && *list && depth < MOST_DEPTH) {
        size_t length = strcspn(list, ",");
        const char *name = trimmed(list, length);

        list += length + (list[length] == ',');
        if (!*name || map_get(&early->profiles, name))
            continue;

        size_t *position = arena_allocate(&lasting, sizeof *position);
        map_put(&early->profiles, name, position);
        *position = early->profiles.count;
        activate(early,
                 get_list(early, formatted("spring.profiles.group.%s", name), NULL),
                 depth + 1);
    }
}

/* 1 for a file in config/, 2 for one in a folder of config/, and otherwise 0. */
static size_t config_depth(const char *path)
{
    for (size_t depth = 1; depth <= 2 && strchr(path, '/'); depth++) {
        path = copied(path, (size_t)(strrchr(path, '/') - path));
        if (equals(last_part(path, '/'), "config"))
            return depth;
    }
    return 0;
}

struct ranked {
    struct document *document;
    size_t keys[5];     /* the first that differs decides; the higher wins */
    const char *folder; /* then this, for a file in a folder of config/ */
    size_t position;
};

static int compare_ranks(const void *a, const void *b)
{
    const struct ranked *left = a, *right = b;
    int by_folder = strcmp(left->folder, right->folder);

    for (size_t i = 0; i < 5; i++)
        if (left->keys[i] != right->keys[i])
            return left->keys[i] < right->keys[i] ? -1 : 1;
    return by_folder ? by_folder
                     : (left->position > right->position) -
                           (left->position < right->position);
}

/* Boot's order: the command line, -D, the environment, files outside the jar, files
 * inside. Among files, a later profile wins, then a folder of config/, then config/
 * itself, then .properties, then .yml, then the folder that sorts last. */
static struct ranked *in_order(struct application *app, const struct map *profiles,
                               size_t *count)
{
    *count = 0;
    for (struct document *d = app->documents; d; d = d->next)
        ++*count;

    struct ranked *all = arena_allocate(&lasting, *count * sizeof *all), *next = all;
    for (struct document *d = app->documents; d; d = d->next, next++) {
        const struct input *input = d->input;
        const char *profile = profile_of(input), *path = formatted("/%s", input->path);
        const size_t *position = profile ? map_get(profiles, profile) : NULL;
        size_t origin = input->text ? 3 : d->is_system ? 2 : input->format == DOTENV;
        size_t depth = config_depth(path);

        *next = (struct ranked){
            d,
            {origin, !strstr(path, "/resources/"),
             position ? *position : (profile ? SIZE_MAX : 0), depth,
             input->format == PROPERTIES ? 2 : ends_with(path, ".yml")},
            copied(path, depth == 2 ? (size_t)(strrchr(path, '/') - path) : 0),
            (size_t)(next - all),
        };
    }
    qsort(all, *count, sizeof *all, compare_ranks);
    return all;
}

static bool has_condition(const struct document *document)
{
    return find_in(document, ON_PROFILE) ||
           find_in(document, "spring.config.activate.oncloudplatform");
}

/* Profiles are chosen by the documents that do not depend on one. */
static struct environment *choose_profiles(struct application *app, const char *chosen)
{
    struct environment *early = environment_create(app->report);
    size_t count;
    struct ranked *all = in_order(app, &early->profiles, &count);

    for (size_t i = 0; i < count; i++)
        if (!has_condition(all[i].document) && !profile_of(all[i].document->input))
            environment_add(early, all[i].document);

    /* Boot starts with the highest document, so the profiles that it includes lose. */
    for (size_t i = count; i-- > 0;)
        if (find_in(all[i].document, INCLUDE))
            activate(early, get_list(early, INCLUDE, all[i].document), 0);
    activate(early, chosen ? chosen : get_list(early, "spring.profiles.active", NULL),
             0);
    if (early->profiles.count == 0) {
        const char *fallback = get_list(early, "spring.profiles.default", NULL);

        activate(early, fallback ? fallback : "default", 0);
    }
    return early;
}

static void check_profile_keys(const struct document *document)
{
    const struct property *old = find_in(document, "spring.profiles");
    const struct property *active = find_in(document, "spring.profiles.active");

    if (old && *old->value)
        refuse(old->place, "Boot 3 and later refuse spring.profiles; write "
                           "spring.config.activate.on-profile");
    if (!active)
        active = find_in(document, INCLUDE);
    if (!active && profile_of(document->input))
        active = find_in(document, "spring.profiles.default");
    if (active && document->is_conditional)
        refuse(active->place, "Boot refuses %s in a profile's own settings",
               active->key);
}

static void note_profile(struct application *app, struct place place, bool is_active)
{
    assume(app->report,
           formatted(is_active ? "%s counts, as its profile is active."
                               : "%s does not count, as its profile is not active (see "
                                 "--profile).",
                     place_text(place)));
}

static bool is_active(struct application *app, struct environment *early,
                      struct document *document)
{
    const struct property *first = find_in(document, ON_PROFILE);
    const struct property *cloud =
        find_in(document, "spring.config.activate.oncloudplatform");
    bool matches = false;

    document->is_uncertain = cloud != NULL;
    if (!first)
        return true;
    for (const struct property *p = first; p; p = p->next) {
        if (!is_named(p, ON_PROFILE))
            continue;

        struct value value = environment_resolve(
            early, (struct value){p->key, p->place, .text = p->value});
        if (value.unknown || early->profiles_unknown)
            return document->is_uncertain = true;
        matches |= !*value.text || profiles_match(early, value.text, p->place);
    }
    note_profile(app, first->place, matches);
    return matches;
}

static bool is_settings(const struct input *input)
{
    return input->format == YAML || input->format == PROPERTIES ||
           input->format == DOTENV;
}

void load_settings(struct application *app, const char *profiles,
                   void (*read)(struct application *, const struct input *))
{
    for (const struct input *input = app->inputs; input; input = input->next)
        if (is_settings(input) && (input->is_named || !profile_of(input)))
            read(app, input);

    struct environment *early = choose_profiles(app, profiles);
    for (const struct input *input = app->inputs; input; input = input->next) {
        if (!is_settings(input) || input->is_named || !profile_of(input))
            continue;

        bool wanted = map_get(&early->profiles, profile_of(input)) != NULL;
        if (wanted || early->profiles_unknown)
            read(app, input);
        if (!early->profiles_unknown)
            note_profile(app, (struct place){input->path, 0}, wanted);
        if (!app->boot.file)
            app->boot.file = input->path;
    }

    size_t count;
    struct ranked *all = in_order(app, &early->profiles, &count);
    app->environment = environment_create(app->report);
    app->environment->profiles = early->profiles;
    app->environment->profiles_unknown = early->profiles_unknown;
    for (size_t i = 0; i < count; i++) {
        struct document *document = all[i].document;
        const char *profile = profile_of(document->input);

        document->is_conditional = profile || has_condition(document);
        check_profile_keys(document);
        for (struct property *p = document->properties; p; p = p->next) {
            p->rank = 0;
            p->overridden = NULL;
        }
        if (is_active(app, early, document))
            environment_add(app->environment, document);
        document->is_uncertain |=
            profile && !document->input->is_named && early->profiles_unknown;
    }
}
