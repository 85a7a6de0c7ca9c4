/* XML, parsed by expat into a tree. No external entity is ever opened. */
#include "xml.h"
#include "lab/explain/strutil.h"

struct value attribute_of(const struct element *element, const char *name)
{
    for (const struct attribute *a = element->attributes; a; a = a->next)
        if (equals(a->value.key, name))
            return a->value;
    return (struct value){name, element->place, .text = NULL};
}

#ifdef WITHOUT_PARSERS

struct element *parse_xml(struct report *report, const char *path, const char *text,
                          size_t length)
{
    (void)report, (void)text, (void)length;
    refuse((struct place){path, 0},
           "reading XML needs libexpat1-dev and libyaml-dev: run make setup all");
}

#else

#include <expat.h>

enum {
    MOST_DEPTH = 100,
    MOST_ELEMENTS = 1000000,
    LONGEST_TEXT = 200,
};

struct xml_reader {
    XML_Parser parser;
    const char *path, *text;
    struct element root, *open, *last;
    size_t depth, count, external_entity_line;
};

/* Expat gives the line of the tag. Each attribute is found after the one before it. */
static void add_attributes(struct xml_reader *reader, struct element *element,
                           const XML_Char **pairs)
{
    const char *at = reader->text + XML_GetCurrentByteIndex(reader->parser);
    const char *end = at + XML_GetCurrentByteCount(reader->parser);
    struct attribute **last = &element->attributes;
    struct place place = element->place;

    for (; *pairs; pairs += 2, last = &(*last)->next) {
        for (; at < end && *at != '"' && *at != '\''; at++)
            place.line += *at == '\n';
        *last = arena_allocate(&per_file, sizeof **last);
        (*last)->value = (struct value){formatted("%s", pairs[0]), place,
                                        .text = formatted("%s", pairs[1])};
        if (at < end) {
            for (char quote = *at++; at < end && *at++ != quote;)
                place.line += at[-1] == '\n';
        }
    }
}

static void XMLCALL start_element(void *data, const XML_Char *name,
                                  const XML_Char **pairs)
{
    struct xml_reader *reader = data;
    struct element *element = arena_allocate(&per_file, sizeof *element);
    struct element *parent = reader->open;

    element->name = arena_copy(&per_file, name, strlen(name));
    element->place =
        (struct place){reader->path, XML_GetCurrentLineNumber(reader->parser)};
    if (++reader->depth > MOST_DEPTH || ++reader->count > MOST_ELEMENTS)
        refuse(element->place, "nested more than %d deep, or over %d elements",
               MOST_DEPTH, MOST_ELEMENTS);
    add_attributes(reader, element, pairs);
    element->parent = parent;
    *(parent->last_child ? &parent->last_child->sibling : &parent->children) = element;
    parent->last_child = reader->last->next = element;
    reader->open = reader->last = element;
}

static void XMLCALL end_element(void *data, const XML_Char *name)
{
    struct xml_reader *reader = data;

    (void)name;
    reader->open = reader->open->parent;
    reader->depth--;
}

static void XMLCALL add_text(void *data, const XML_Char *text, int length)
{
    struct element *element = ((struct xml_reader *)data)->open;
    const char *before = element->text ? element->text : "";

    if (element->name && equals(element->name, "value") &&
        strlen(before) < LONGEST_TEXT)
        element->text = formatted("%s%.*s", before, length, text);
}

static int XMLCALL note_external_entity(XML_Parser parser, const XML_Char *context,
                                        const XML_Char *base, const XML_Char *system_id,
                                        const XML_Char *public_id)
{
    struct xml_reader *reader = XML_GetUserData(parser);

    (void)context, (void)base, (void)system_id, (void)public_id;
    reader->external_entity_line = XML_GetCurrentLineNumber(parser);
    return XML_STATUS_OK;
}

static enum XML_Error parse(struct xml_reader *reader, const char *path,
                            const char *text, size_t length, size_t *line)
{
    *reader = (struct xml_reader){XML_ParserCreate(NULL), path, .text = text};
    reader->open = reader->last = &reader->root;
    if (!reader->parser)
        return XML_ERROR_NO_MEMORY;
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, start_element, end_element);
    XML_SetCharacterDataHandler(reader->parser, add_text);
    XML_SetExternalEntityRefHandler(reader->parser, note_external_entity);
    XML_Parse(reader->parser, text, (int)length, XML_TRUE);

    enum XML_Error error = XML_GetErrorCode(reader->parser);
    *line = XML_GetCurrentLineNumber(reader->parser);
    XML_ParserFree(reader->parser);
    return error;
}

struct element *parse_xml(struct report *report, const char *path, const char *text,
                          size_t length)
{
    struct xml_reader *reader = arena_allocate(&per_file, sizeof *reader);
    struct place place = {path, 0};
    enum XML_Error error = parse(reader, path, text, length, &place.line);

    if (error == XML_ERROR_JUNK_AFTER_DOC_ELEMENT ||
        (error == XML_ERROR_NO_ELEMENTS && !reader->count)) {
        const char *end = starts_with(text, "<?xml") ? strstr(text, "?>") : NULL;
        int prolog = end ? (int)(end + 2 - text) : 0;

        text = formatted("%.*s<fragment>%s</fragment>", prolog, text, text + prolog);
        error = parse(reader, path, text, strlen(text), &place.line);
    }
    if (error != XML_ERROR_NONE)
        refuse(place, "not valid XML: %s",
               error == XML_ERROR_NO_ELEMENTS ? "an element is not closed"
                                              : XML_ErrorString(error));
    if (reader->external_entity_line)
        finding_add(report, NOT_MODELLED, NULL,
                    (struct place){path, reader->external_entity_line},
                    "This includes another file, which is not opened.",
                    "Paste its elements here, if it holds a connector or an executor.");
    return reader->root.next;
}

#endif
