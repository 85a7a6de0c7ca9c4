#include "document.h"
#include "lab/explain/strutil.h"

#include <ctype.h>

struct document *document_add(struct application *app, const struct input *input)
{
    struct document *document = arena_allocate(&lasting, sizeof *document);

    document->input = input;
    *(app->last_document ? &app->last_document->next : &app->documents) = document;
    app->last_document = document;
    return document;
}

char *relaxed(const char *key)
{
    char *name = copied(key, strlen(key)), *end = name;

    for (; *key; key++)
        if (isalnum((unsigned char)*key) || strchr(".[]", *key))
            *end++ = (char)tolower((unsigned char)*key);
    *end = '\0';
    return name;
}

void property_add(struct document *document, const char *key, const char *value,
                  size_t line)
{
    struct property *property = arena_allocate(&lasting, sizeof *property);
    struct property **last = &document->last_property;
    char *dotted = copied(key, strlen(key));

    if (document->input->format == DOTENV && !strchr(key, '.'))
        for (char *at = dotted; (at = strchr(at, '_')) != NULL;)
            *at = '.';
    *property = (struct property){
        .key = key,
        .value = value,
        .name = relaxed(dotted),
        .place = {document->input->path, document->input->text ? 0 : line},
        .document = document,
    };
    *(*last ? &(*last)->next : &document->properties) = property;
    *last = property;
}
