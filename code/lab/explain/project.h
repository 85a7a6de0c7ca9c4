/* Sorts the paths that were given, and the files in any folder, into applications. */
#ifndef EXPLAIN_PROJECT_H
#define EXPLAIN_PROJECT_H

#include "application.h"

struct project {
    struct report *report;
    struct application *applications, *last;
    struct map by_root;
    struct application named; /* only its inputs: files that belong to no module */
    struct application evidence;
    size_t entries;
};

struct project *project_create(void);

/* EVIDENCE unless the name ends in .yml, .java and so on. */
enum format format_of(const char *name);

/* A file, a folder, or "-" for standard input, which has the format `stdin_format`. */
void project_add_path(struct project *project, const char *path,
                      enum format stdin_format);

/* An input that was typed on the command line. */
struct input *project_add_text(struct project *project, enum format format,
                               const char *text);

/* Gives the named files to their applications. There is then at least one. */
void project_finish(struct project *project);

#endif
