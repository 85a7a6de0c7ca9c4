/* What is known so far of the Java file that is being read. */
#ifndef EXPLAIN_JAVA_FILE_H
#define EXPLAIN_JAVA_FILE_H

#include "annotations.h"
#include "variables.h"

#define BUILDERS "ThreadPoolTaskExecutorBuilder TaskExecutorBuilder"
#define SIZE_SETTERS                                                                   \
    "setCorePoolSize setMaxPoolSize setMaximumPoolSize setQueueCapacity setPoolSize "  \
    "setConcurrencyLimit"

struct java_file {
    struct application *app;
    const char *path, *text;
    struct annotated bean;         /* the last @Bean method */
    struct token *conditional_end; /* of a class or method that may not be loaded */
    struct token *subclass;        /* the last name after `extends` */
    struct place foreign_setter;   /* the first call that sizes an unknown pool */
    struct place own_queue;        /* where a subclass overrides createQueue */
    bool has_executor_customizer;
};

static inline struct place place_of(const struct java_file *file,
                                    const struct token *token)
{
    return (struct place){file->path, token->line};
}

static inline bool is_in_bean(const struct java_file *file, const struct token *token)
{
    return file->bean.body && file->bean.body < token &&
           token < file->bean.body->partner;
}

#endif
