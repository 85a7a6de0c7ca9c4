/* Environment variables, one NAME=value on each line, as a shell or Docker takes them.
 */
#include "document.h"
#include "lab/explain/strutil.h"

/* Returns what follows the value. A quoted one may span lines. */
static const char *take_value(const char *at, struct place *place, const char **value)
{
    const char *end = at;

    if (*at != '"' && *at != '\'') {
        while (!strchr("\n", *end) && !(*end == '#' && strchr(" \t", end[-1])))
            end++;
        *value = trimmed(at, (size_t)(end - at));
        return end;
    }

    struct place start = *place;
    for (end++; *end != *at; end++) {
        if (!*end)
            refuse(start, "the closing quote is missing");
        end += *at == '"' && *end == '\\' && end[1];
        place->line += *end == '\n';
    }
    *value = copied(at + 1, (size_t)(end - at - 1));
    return end;
}

/* JAVA_OPTS and the like carry -Dkey=value, which overrides any variable. */
static void add_system_properties(struct document *document,
                                  const struct property *options)
{
    for (const char *at = options->value; *(at += strspn(at, " \t\n"));
         at += strcspn(at, " \t\n")) {
        size_t key = strcspn(at, "= \t\n");

        if (starts_with(at, "-D") && at[key] == '=')
            property_add(document, copied(at + 2, key - 2),
                         copied(at + key + 1, strcspn(at + key + 1, " \t\n")),
                         options->place.line);
    }
}

void read_dotenv(struct application *app, const struct input *input, const char *text)
{
    struct document *document = document_add(app, input);

    for (struct place place = {input->path, 1}; *text; place.line++) {
        text += strspn(text, " \t");
        if (starts_with(text, "export ") || starts_with(text, "export\t"))
            text += strlen("export") + strspn(text + strlen("export"), " \t");

        size_t length = strspn(text, LETTERS DIGITS "_.-"), line = place.line;
        const char *sign = text + length + strspn(text + length, " \t");
        if (length && (*sign == '=' || *sign == ':')) {
            const char *key = copied(text, length), *value;

            text = take_value(sign + 1 + strspn(sign + 1, " \t"), &place, &value);
            property_add(document, key, value, line);
        }
        text += strcspn(text, "\n");
        text += *text != '\0';
    }

    struct document *system = document_add(app, input);
    system->is_system = true;
    for (const struct property *p = document->properties; p; p = p->next)
        if ((ends_with(p->key, "_OPTS") || ends_with(p->key, "_OPTIONS")) &&
            !is_one_of(p->key, "MAVEN_OPTS GRADLE_OPTS"))
            add_system_properties(system, p);
}
