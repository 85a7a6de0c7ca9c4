#include "inputs.h"
#include "evidence/reader.h"
#include "java/java.h"
#include "must.h"
#include "settings/boot.h"
#include "settings/profiles.h"
#include "settings/xml.h"
#include "strutil.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    MEGABYTE = 1000000,
    MOST_EVIDENCE_MB = 1000,
    MOST_OTHER_MB = 32,
};

struct contents {
    char *buffer; /* to free */
    char *text;
    size_t length;
};

static struct contents read_bytes(const struct input *input)
{
    struct place place = {input->path, 0};
    size_t most =
        (size_t)(input->format == EVIDENCE ? MOST_EVIDENCE_MB : MOST_OTHER_MB) *
        MEGABYTE;
    FILE *file = equals(input->path, "-") ? stdin : fopen(input->path, "rb");
    struct contents contents = {0};
    struct stat status;

    if (!file || fstat(fileno(file), &status) != 0)
        refuse(place, "%s", strerror(errno));
    for (size_t capacity = (size_t)status.st_size + 1;;
         capacity = capacity < most / 2 ? capacity * 2 + BUFSIZ : most + 1) {
        if (contents.length > most || (size_t)status.st_size > most)
            refuse(place, "too large: the most for this kind of file is %zu MB",
                   most / MEGABYTE);
        contents.buffer = must_reallocate(contents.buffer, capacity + 1, 1);
        contents.length += fread(contents.buffer + contents.length, 1,
                                 capacity - contents.length, file);
        if (contents.length < capacity)
            break;
    }
    if (ferror(file))
        refuse(place, "%s", strerror(errno));
    if (file != stdin)
        fclose(file);
    contents.buffer[contents.length] = '\0';
    contents.text = contents.buffer;
    return contents;
}

/* A paste from a web page has these in place of spaces. */
static void replace_no_break_spaces(char *text)
{
    char *to = strstr(text, "\xC2\xA0");

    if (!to)
        return;
    for (const char *from = to; *from; from++) {
        bool is_space = starts_with(from, "\xC2\xA0");

        *to++ = (char)(is_space ? ' ' : *from);
        from += is_space;
    }
    *to = '\0';
}

/* With no byte-order mark or zero bytes, and with one kind of line ending. */
static struct contents read_text(const struct input *input)
{
    if (input->text)
        return (struct contents){NULL, formatted("%s", input->text),
                                 strlen(input->text)};

    struct contents contents = read_bytes(input);
    const char *from = contents.text, *end = from + contents.length;
    char *to = contents.text;

    if (starts_with(from, "\xFF\xFE") || starts_with(from, "\xFE\xFF"))
        refuse((struct place){input->path, 0}, "this is UTF-16; save it as UTF-8");
    if (starts_with(from, "\xEF\xBB\xBF"))
        from += 3;
    while (from < end) {
        size_t length = strcspn(from, "\r");

        to = (char *)memmove(to, from, length) + length;
        from += length + 1;
        if (from <= end && (from[-1] == '\0' || *from != '\n'))
            *to++ = from[-1] ? '\n' : ' ';
    }
    *to = '\0';
    if (input->format == EVIDENCE || input->format == JAVA)
        replace_no_break_spaces(contents.text);
    contents.length = strlen(contents.text);
    return contents;
}

/* In settings they must stay, as they do for Boot, but nobody can see them. */
static void note_no_break_space(struct report *report, const char *path,
                                const char *text)
{
    const char *found = strstr(text, "\xC2\xA0");
    struct place place = {path, 1};

    if (!found)
        return;
    for (; text < found; text++)
        place.line += *text == '\n';
    assume(report,
           formatted("The no-break space at %s is meant: Boot reads it as a letter.",
                     place_text(place)));
}

static bool has_key(const struct document *document, const char *start)
{
    for (; document; document = document->next)
        for (const struct property *p = document->properties; p; p = p->next)
            if (starts_with(p->name, start))
                return true;
    return false;
}

/* Any YAML can be flattened, but not all of it is Boot's. */
static void classify_settings(struct application *app, const struct input *input,
                              const struct document *documents)
{
    struct place place = {input->path, 0};

    if (starts_with(last_part(input->path, '/'), "application") ||
        has_key(documents, "spring.") || has_key(documents, "server.") ||
        has_key(documents, "management.") || has_key(documents, "logging.level.")) {
        if (!app->boot.file && !input->text)
            app->boot = place;
    } else if (input->format == YAML &&
               (has_key(documents, "apiversion") || has_key(documents, "services."))) {
        finding_add(app->report, NOT_MODELLED, NULL, place,
                    "This is for Kubernetes or Compose, and the settings inside it are "
                    "not read.",
                    "Put one service's variables in a .env file, and name that.");
    }
}

/* Overwrites with spaces each stretch from `open` to `close`. */
static void blank_comments(char *text, const char *open, const char *close)
{
    while ((text = strstr(text, open)) != NULL) {
        const char *end = strstr(text, close);

        memset(text, ' ', end ? (size_t)(end - text) : strlen(text));
    }
}

/* A starter in the build can replace Tomcat. */
static void read_build_file(struct application *app, const char *path, char *text)
{
    if (ends_with(path, ".xml")) {
        blank_comments(text, "<!--", "-->");
    } else {
        blank_comments(text, "//", "\n");
        blank_comments(text, " /*", "*/");
        blank_comments(text, "\t/*", "*/");
    }

    bool is_reactive = strstr(text, "starter-webflux") &&
                       !strstr(text, "starter-web<") && !strstr(text, "starter-web'") &&
                       !strstr(text, "starter-web\"") &&
                       !strstr(text, "starter-webmvc");

    if (!is_reactive && !strstr(text, "starter-jetty") &&
        !strstr(text, "starter-undertow"))
        return;
    app->other_server.file = path;
    finding_add(
        app->report, NOT_MODELLED, NULL, app->other_server,
        "This build names Jetty, Undertow or WebFlux, whose pools are not read.",
        "See that server's manual: its rules are not Tomcat's.");
}

/* Among several files, one that told nothing must not pass for a healthy one. */
static void note_if_unrecognised(struct report *report, const struct input *input,
                                 bool recognised_before)
{
    if (!report->recognised && input->is_named)
        assume(report, formatted("%s has nothing about a pool: none was recognised.",
                                 input->path));
    report->recognised |= recognised_before;
}

static void read_input(struct application *app, const struct input *input)
{
    struct contents contents = read_text(input);
    const struct document *before = app->last_document;
    bool recognised = app->report->recognised;

    app->report->recognised = input->format <= DOTENV && recognised;
    if (input->format <= DOTENV)
        note_no_break_space(app->report, input->path, contents.text);

    if (input->format == YAML) {
        read_yaml(app, input, contents.text, contents.length);
    } else if (input->format == PROPERTIES) {
        read_properties(app, input, contents.text);
    } else if (input->format == DOTENV) {
        read_dotenv(app, input, contents.text);
    } else if (input->format == XML) {
        const struct element *first =
            parse_xml(app->report, input->path, contents.text, contents.length);

        read_tomcat_xml(app, first);
        read_spring_xml(app, first);
    } else if (input->format == JAVA) {
        read_java(app, input->path, contents.text);
    } else if (input->format == OTHER_LANGUAGE) {
        read_other_language(app, input->path, contents.text);
    } else {
        read_build_file(app, input->path, contents.text);
    }
    if (input->format <= DOTENV)
        classify_settings(app, input, before ? before->next : app->documents);
    else
        note_if_unrecognised(app->report, input, recognised);
    free(contents.buffer);
    arena_free(&per_file);
}

/* Settings come first, since code refers to them, and Boot's pools last, since code can
 * switch them off. */
static void read_application(struct application *app, const char *profiles)
{
    load_settings(app, profiles, read_input);
    for (const struct input *input = app->inputs; input; input = input->next)
        if (input->format > DOTENV)
            read_input(app, input);
    explain_other_keys(app);
    boot_add_pools(app);
    app->report->recognised |= app->boot.file != NULL;
}

void read_applications(struct project *project, const char *profiles)
{
    struct report *report = project->report;
    size_t with_pools = 0;

    project_finish(project);
    for (struct application *app = project->applications; app; app = app->next) {
        const struct pool *before = report->last_pool;

        report->application = app->name;
        read_application(app, profiles);
        with_pools += report->last_pool != before;
    }
    report->application = NULL;
    if (with_pools > 1)
        assume(report,
               "Each module is an application of its own, and loads no other's beans.");
    for (struct pool *pool = report->pools; pool && with_pools == 1; pool = pool->next)
        pool->application = NULL;
}

void read_all_evidence(struct project *project)
{
    struct evidence *evidence = evidence_create(project->report);

    for (const struct input *input = project->evidence.inputs; input;
         input = input->next) {
        struct contents contents = read_text(input);
        bool recognised = project->report->recognised;

        project->report->recognised = false;
        read_evidence(evidence, input->path, contents.text);
        note_if_unrecognised(project->report, input, recognised);
        free(contents.buffer);
        arena_free(&per_file);
    }
}
