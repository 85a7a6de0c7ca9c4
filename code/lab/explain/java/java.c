#include "java.h"
#include "creation.h"
#include "lab/explain/settings/bean.h"
#include "lab/explain/strutil.h"
#include "setters.h"

static void note_bean(struct java_file *file, struct token *at)
{
    struct application *app = file->app;
    const struct annotated *bean = &file->bean;
    bool is_certain = !file->conditional_end || at > file->conditional_end;

    if (!bean->is_candidate)
        return;
    if (is_executor_class(bean->type) && is_certain && !app->executor_bean.file)
        app->executor_bean = place_of(file, at);
    else if (is_executor_class(bean->type) || equals(bean->type, "TaskScheduler") ||
             ends_with(bean->type, "PoolExecutor"))
        app->possible_executor_bean = place_of(file, at);
    if (is_scheduler_class(bean->type) && is_certain)
        app->scheduler_bean = place_of(file, at);
    if (ends_with(bean->type, "DataSource"))
        app->own_data_source = place_of(file, at);
}

/* Returns the last token that it has dealt with. */
static struct token *read_annotated(struct java_file *file, struct token *at)
{
    struct annotated annotated = read_annotations(file->app, file->path, at);

    if (annotated.is_boot_application && !file->app->boot.file)
        file->app->boot = place_of(file, at);
    if (annotated.imports_executors)
        file->app->possible_executor_bean = place_of(file, at);
    if (annotated.is_inactive && annotated.body) {
        assume(file->app->report,
               formatted(
                   "%s does not count, as its profile is not active (see --profile).",
                   place_text(place_of(file, at))));
        file->app->report->recognised = true;
        return annotated.body->partner;
    }
    if (annotated.is_conditional && annotated.body &&
        (!file->conditional_end || annotated.body->partner > file->conditional_end))
        file->conditional_end = annotated.body->partner;
    if (annotated.is_bean) {
        file->bean = annotated;
        note_bean(file, at);
    }
    return annotated.rest - 1;
}

static void read_name(struct java_file *file, struct token *token)
{
    const struct variable *variable = token->variable;
    bool is_call = token_is(token + 1, "("), is_member = token_is(token - 1, ".");

    if (token_is(token, "new")) {
        read_new(file, token);
    } else if (variable && variable->pool) {
        read_use(file, token);
    } else if (variable && token_is(token + 1, ".") &&
               is_one_of(variable->type, BUILDERS)) {
        read_builder(file, token, token + 1);
    } else if (variable && !*variable->type && token_is(token + 1, ".") &&
               is_one_of(token[2].text, SIZE_SETTERS)) {
        read_undeclared(file, token);
    } else if (token_is(token, "extends")) {
        file->subclass = simple_name(token + 1);
        if (token_is(file->subclass, "ThreadPoolTaskExecutor") &&
            strstr(file->text, "@Component"))
            file->app->possible_executor_bean = place_of(file, token);
    } else if (is_call && token_is(token, "createQueue") &&
               token_is(token + 2, "int")) {
        file->own_queue = place_of(file, token);
    } else if (is_call && token_is(token, "super") && file->subclass &&
               token_is(file->subclass, "ThreadPoolExecutor")) {
        read_constructor(file, token, token + 1);
    } else if (is_call && starts_with(token->text, "new") &&
               (is_member
                    ? token_is(token - 2, "Executors")
                    : token[-1].type != TOKEN_NAME || token_is(token - 1, "return"))) {
        read_factory(file, token);
    } else if (is_call && starts_with(token->text, "set") &&
               (is_member ? !(token[-2].variable && token[-2].variable->pool)
                          : file->subclass && token[-1].type == TOKEN_SYMBOL &&
                                is_executor_class(file->subclass->text))) {
        read_foreign_setter(file, token);
    }
}

/* Most files mention no pool, and need not be tokenized. */
static const char *first_mention(const char *text)
{
    static const char *const clues[] = {"Executor",
                                        "TaskScheduler",
                                        "PoolSize",
                                        "ThreadPool",
                                        "ForkJoinPool",
                                        "Hikari",
                                        "DataSource",
                                        "setMaxThreads",
                                        "SpringBootApplication",
                                        "EnableWebSocketMessageBroker"};
    const char *found = NULL;

    for (size_t i = 0; !found && i < sizeof clues / sizeof *clues; i++)
        found = strstr(text, clues[i]);
    return found;
}

void read_java(struct application *app, const char *path, const char *text)
{
    if (!first_mention(text))
        return;

    struct java_file file = {app, path, text,
                             .has_executor_customizer =
                                 strstr(text, "TaskExecutorCustomizer") != NULL};
    struct token *first = tokenize(path, text);
    const struct pool *before = app->report->last_pool;

    bind_variables(first);
    for (struct token *token = first; token->type != TOKEN_END; token++) {
        if (token_is(token, "@"))
            token = read_annotated(&file, token);
        else if (token->type == TOKEN_NAME)
            read_name(&file, token);
    }

    struct pool *made = before ? before->next : app->report->pools;
    if (file.foreign_setter.file)
        report_foreign_setter(&file, made);
    for (struct pool *pool = made; pool && file.own_queue.file; pool = pool->next)
        if (pool->type == SPRING_EXECUTOR)
            pool->queue = (struct limit){UNKNOWN, pool->queue.key, file.own_queue,
                                         "a subclass may make its own queue"};
}

void read_other_language(struct application *app, const char *path, const char *text)
{
    const char *found = strstr(text, "Executor");
    struct place place = {path, 1};

    if (!found)
        return;
    for (const char *at = text; at < found; at++)
        place.line += *at == '\n';
    if (strstr(text, "@Bean"))
        app->possible_executor_bean = place;
    finding_add(app->report, NOT_MODELLED, NULL, place,
                "This file mentions an executor, but only Java is read.",
                "Type its limits, as in corePoolSize=4 maxPoolSize=8.");
}
