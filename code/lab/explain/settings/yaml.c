/* YAML, parsed by libyaml and flattened into properties as Boot does. */
#include "document.h"
#include "lab/explain/strutil.h"

#ifdef WITHOUT_PARSERS

void read_yaml(struct application *app, const struct input *input, char *text,
               size_t length)
{
    (void)app, (void)text, (void)length;
    refuse((struct place){input->path, 0},
           "reading YAML needs libyaml-dev and libexpat1-dev: run make setup all");
}

#else

#include <stdlib.h>
#include <yaml.h>

enum {
    MOST_DEPTH = 100,
    NODE_COST = 64,      /* about what a property takes, besides its text */
    MOST_EXPANSION = 64, /* times the file's size, plus a little */
};

struct node {
    yaml_event_type_t type;
    const char *text;
    bool is_plain; /* a scalar with no quotes */
    size_t line;
    struct child *children; /* a mapping's keys and values alternate */
};

struct child {
    struct child *next;
    struct node *node;
};

struct yaml_reader {
    yaml_parser_t parser;
    struct place place;
    struct map anchors;
    struct document *document;
    size_t budget; /* bytes that flattening may still produce */
};

/* Maven replaces @token@ before Boot sees it, but no YAML value may start with '@'. It
 * passes through the parser as ^token@. */
static void disguise_maven_tokens(char *text)
{
    for (char *at = text; (at = strchr(at, '@')) != NULL; at++)
        if (at > text && strchr(" [,", at[-1]) &&
            at[1 + strspn(at + 1, LETTERS DIGITS "._-")] == '@')
            *at = '^';
}

static const char *scalar_text(const yaml_event_t *event)
{
    char *text = copied((char *)event->data.scalar.value, event->data.scalar.length);

    if (*text == '^' && strchr(text, '@'))
        *text = '@';
    return text;
}

/* Each :00 to :59 after a number is a further digit in base 60. */
static double read_base_60(char *text, char **end)
{
    double number = (double)strtoll(text, end, 10);

    while (**end == ':') {
        size_t length = strspn(*end + 1, DIGITS);

        if (length < 1 || length > 2 || (length == 2 && (*end)[1] > '5'))
            break;
        number = number * 60 + (double)strtol(*end + 1, end, 10);
    }
    if (**end == '.')
        *end += 1 + strspn(*end + 1, DIGITS);
    else if (*text == '0')
        *end = text; /* 01:30 is text */
    return number;
}

/* Unquoted, YAML 1.1 reads 1_000 as 1000, 010 as 8, 0b11 as 3 and 1:30 as 90. Spring
 * then turns 1e3 into 1000, and 4.5 into 4. */
static const char *plain_value(const char *text)
{
    const char *digits = text + (*text == '+' || *text == '-');

    if (is_one_of(text, "~ null Null NULL"))
        return "";
    if (!strspn(digits, DIGITS))
        return text;

    char *bare = arena_copy(&per_file, digits, strlen(digits)), *end = bare;
    for (; *digits; digits++)
        if (*digits != '_')
            *end++ = *digits;
    *end = '\0';

    double number = starts_with(bare, "0b") ? (double)strtoll(bare + 2, &end, 2)
                    : strchr(bare, ':')     ? read_base_60(bare, &end)
                    : strpbrk(bare, ".eE")  ? strtod(bare, &end)
                                            : (double)strtoll(bare, &end, 0);
    if (*end || number > INT32_MAX)
        return text;
    return formatted("%ld", (long)(*text == '-' ? -number : number));
}

/* The next event as a node without children, and its anchor if it has one. */
static struct node *next_event(struct yaml_reader *reader, const char **anchor)
{
    struct node *node = arena_allocate(&per_file, sizeof *node);
    const yaml_parser_t *parser = &reader->parser;
    const yaml_char_t *name = NULL;
    yaml_event_t event;

    if (!yaml_parser_parse(&reader->parser, &event)) {
        bool is_encoding = parser->error == YAML_READER_ERROR;
        const char *problem = parser->problem ? parser->problem : "out of memory";

        reader->place.line = is_encoding ? 0 : parser->problem_mark.line + 1;
        refuse(reader->place, "not valid YAML: %s%s", problem,
               strstr(problem, "cannot start") ? " (such as a tab, or a code fence)"
                                               : "");
    }
    node->type = event.type;
    node->line = reader->place.line = event.start_mark.line + 1;
    if (event.type == YAML_SCALAR_EVENT) {
        node->text = scalar_text(&event);
        node->is_plain = event.data.scalar.plain_implicit;
        name = event.data.scalar.anchor;
    } else if (event.type == YAML_ALIAS_EVENT) {
        name = event.data.alias.anchor;
    } else if (event.type == YAML_MAPPING_START_EVENT) {
        name = event.data.mapping_start.anchor;
    } else if (event.type == YAML_SEQUENCE_START_EVENT) {
        name = event.data.sequence_start.anchor;
    }
    *anchor = name ? formatted("%s", (const char *)name) : NULL;
    yaml_event_delete(&event);
    return node;
}

static void check_depth(struct yaml_reader *reader, size_t depth)
{
    if (depth > MOST_DEPTH)
        refuse(reader->place, "nested more than %d deep", MOST_DEPTH);
}

/* NOLINTBEGIN(misc-no-recursion): check_depth limits it. */

/* Returns NULL at the end of a mapping or a sequence. */
static struct node *parse_node(struct yaml_reader *reader, size_t depth)
{
    const char *anchor;
    struct node *node = next_event(reader, &anchor), *inner;

    check_depth(reader, depth);
    if (node->type == YAML_MAPPING_END_EVENT || node->type == YAML_SEQUENCE_END_EVENT)
        return NULL;
    if (node->type == YAML_ALIAS_EVENT) {
        node = anchor ? map_get(&reader->anchors, anchor) : NULL;
        if (!node)
            refuse(reader->place, "not valid YAML: an alias has no anchor before it");
        return node;
    }
    for (struct child **end = &node->children;
         !node->text && (inner = parse_node(reader, depth + 1)) != NULL;
         end = &(*end)->next) {
        *end = arena_allocate(&per_file, sizeof **end);
        (*end)->node = inner;
    }
    if (anchor)
        map_put(&reader->anchors, anchor, node);
    return node;
}

static void spend(struct yaml_reader *reader, size_t bytes)
{
    if (reader->budget < bytes + NODE_COST)
        refuse(reader->place, "its aliases or keys expand to over %d times its size",
               MOST_EXPANSION);
    reader->budget -= bytes + NODE_COST;
}

static void flatten(struct yaml_reader *reader, const struct node *node,
                    const char *path, size_t line, size_t depth);

/* A key in `taken` hides the same key in a mapping that << merges in. */
static void flatten_mapping(struct yaml_reader *reader, const struct node *node,
                            const char *path, struct map *taken, size_t depth)
{
    struct map own = {.arena = &per_file};

    check_depth(reader, depth);
    spend(reader, 0);
    if (node->type == YAML_SEQUENCE_START_EVENT) {
        for (const struct child *item = node->children; item; item = item->next)
            flatten_mapping(reader, item->node, path, taken, depth + 1);
        return;
    }
    for (const struct child *pair = node->children; pair; pair = pair->next->next) {
        const char *key = pair->node->text;

        reader->place.line = pair->node->line;
        spend(reader, strlen(path) + (key ? strlen(key) : 0));
        if (!key) /* a template's {{ value }} */
            property_add(reader->document, path, "{{}}", pair->node->line);
        else if (equals(key, "<<"))
            continue;
        else if (map_put(&own, key, reader))
            refuse(reader->place,
                   "this key is in its mapping twice, which Boot refuses");
        else if (!map_put(taken, key, reader))
            flatten(reader, pair->next->node,
                    formatted("%s%s%s", path, *path && *key != '[' ? "." : "", key),
                    pair->node->line, depth + 1);
    }
    for (const struct child *pair = node->children; pair; pair = pair->next->next)
        if (pair->node->text && equals(pair->node->text, "<<"))
            flatten_mapping(reader, pair->next->node, path, taken, depth + 1);
}

static void flatten(struct yaml_reader *reader, const struct node *node,
                    const char *path, size_t line, size_t depth)
{
    struct map taken = {.arena = &per_file};
    size_t index = 0;

    check_depth(reader, depth);
    spend(reader, strlen(path));
    if (node->text)
        property_add(reader->document, path,
                     node->is_plain ? plain_value(node->text) : node->text, line);
    else if (node->type == YAML_MAPPING_START_EVENT)
        flatten_mapping(reader, node, path, &taken, depth);
    else
        for (const struct child *item = node->children; item; item = item->next)
            flatten(reader, item->node, formatted("%s[%zu]", path, index++),
                    item->node->line, depth + 1);
}

/* NOLINTEND(misc-no-recursion) */

void read_yaml(struct application *app, const struct input *input, char *text,
               size_t length)
{
    struct yaml_reader reader = {.place.file = input->path,
                                 .budget = (length + 100000) * MOST_EXPANSION};
    const char *anchor;

    disguise_maven_tokens(text);
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (unsigned char *)text, length);
    for (yaml_event_type_t type;
         (type = next_event(&reader, &anchor)->type) != YAML_STREAM_END_EVENT;) {
        if (type != YAML_DOCUMENT_START_EVENT)
            continue;
        reader.anchors = (struct map){.arena = &per_file};
        reader.document = document_add(app, input);

        const struct node *root = parse_node(&reader, 0);
        if (root && root->text && strchr(root->text, '='))
            refuse(reader.place, "this is key=value text, which Boot ignores in YAML");
        if (root)
            flatten(&reader, root, "", root->line, 0);
    }
    yaml_parser_delete(&reader.parser);
}

#endif
