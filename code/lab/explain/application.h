/* One application: its files, and what each reader must tell the others. */
#ifndef EXPLAIN_APPLICATION_H
#define EXPLAIN_APPLICATION_H

#include "model.h"

enum format {
    EVIDENCE,
    YAML,
    PROPERTIES,
    DOTENV,
    XML,
    JAVA,
    OTHER_LANGUAGE, /* Kotlin, Groovy or Scala */
    BUILD_FILE,
};

struct input {
    struct input *next;
    const char *path;
    enum format format;
    bool is_named;    /* on the command line, not found in a folder */
    const char *text; /* if it was typed, and so is not a file */
};

struct application {
    struct application *next;
    const char *name;
    struct report *report;
    struct input *inputs, *last_input;

    struct document *documents, *last_document;
    struct environment *environment;
    struct place boot; /* what shows it to be a Boot application */

    /* What the code does to Boot's pools, and where. */
    struct place executor_bean, scheduler_bean, possible_executor_bean;
    struct place executor_customizer, tomcat_customizer, own_data_source;
    struct place other_server;
    bool uses_boots_builder;
};

#endif
