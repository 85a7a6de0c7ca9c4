#include "java.h"
#include "annotations.h"
#include "lab/explain/settings/bean.h"
#include "lab/explain/settings/boot.h"
#include "lab/explain/strutil.h"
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
    bool has_executor_customizer;
};

static struct place place_of(const struct java_file *file, const struct token *token)
{
    return (struct place){file->path, token->line};
}

static struct value value_of(struct java_file *file, struct token *first,
                             const char *key)
{
    struct value value = {key, .text = NULL};

    if (first)
        value = evaluate_java(file->app->environment, file->path, first);
    value.key = key;
    return value;
}

static bool is_in_bean(const struct java_file *file, const struct token *token)
{
    return file->bean.body && file->bean.body < token &&
           token < file->bean.body->partner;
}

/* The name before the '=' that an expression follows, or NULL. */
static struct token *assigned_name(struct token *start)
{
    while (token_is(start - 1, ".") && start[-2].type == TOKEN_NAME)
        start -= 2;
    if (token_is(start - 1, ")") && start[-1].partner && start[-2].type == TOKEN_NAME)
        start = start[-1].partner; /* a cast */
    return token_is(start - 1, "=") && start[-2].type == TOKEN_NAME ? start - 2 : NULL;
}

static const char *name_for(const struct java_file *file, struct token *start)
{
    const struct token *assigned = assigned_name(start);

    if (is_in_bean(file, start) && file->bean.name)
        return file->bean.name;
    return assigned ? assigned->text
                    : formatted("%s:%zu", last_part(file->path, '/'), start->line);
}

/* @ConfigurationProperties on a @Bean method calls the setters after the method has. */
static void bind_properties(struct java_file *file, struct pool *pool,
                            const char *prefix)
{
    static const char *const names[] = {"core-pool-size", "max-pool-size",
                                        "queue-capacity", "pool-size",
                                        "maximum-pool-size"};

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        struct value value = environment_get(file->app->environment,
                                             formatted("%s.%s", prefix, names[i]));

        if (value.place.file)
            bean_set(pool, names[i], value);
    }
    if (!*prefix || !file->app->environment->has_settings)
        pool_forget_defaults(pool, pool->place, "@ConfigurationProperties sets it");
}

static struct pool *add(struct java_file *file, struct pool *pool, struct token *start)
{
    struct token *assigned = assigned_name(start);

    pool->is_from_code = true;
    if (assigned && assigned->variable) {
        assigned->variable->pool = pool;
        assigned->variable->created = start;
    }
    if (file->conditional_end && start < file->conditional_end)
        assume(file->app->report, formatted("The condition on %s holds.", pool->name));
    if (is_in_bean(file, start) && file->bean.prefix)
        bind_properties(file, pool, file->bean.prefix);
    return pool_add(file->app->report, pool);
}

static void not_modelled(struct java_file *file, const struct token *token)
{
    finding_add(
        file->app->report, NOT_MODELLED, NULL, place_of(file, token),
        formatted("%.100s makes a pool whose limits are not read.", token->text),
        "Look for its threads in a thread dump.");
}

static void set_policy(struct pool *pool, struct token *first)
{
    struct token *made = first ? follow_variable(first) : NULL;

    if (!made || !token_is(made, "new"))
        return;
    for (made++; token_is(made + 1, "."); made += 2)
        continue;
    bean_set(pool, "handler", (struct value){.text = made->text});
}

/* Applies a call such as setCorePoolSize(4), or a builder's corePoolSize(4). */
static void call_setter(struct java_file *file, struct pool *pool, struct token *name,
                        bool is_certain)
{
    const char *property = name->text + (starts_with(name->text, "set") ? 3 : 0);
    struct token *first = argument(name + 1, 0);

    if (!first || !*property)
        return;
    if (is_certain && equals(property, "RejectedExecutionHandler"))
        set_policy(pool, first);

    struct value value = value_of(file, first, formatted("%.100s", name->text));
    if (!is_certain)
        value = (struct value){value.key, value.place,
                               .unknown = "this call may or may not be made"};
    bean_set(pool, property, value);
    if (is_in_bean(file, name) && file->bean.prefix)
        bind_properties(file, pool, file->bean.prefix);
}

/* new ThreadPoolExecutor(core, max, time, unit, queue, ...) */
static void read_constructor(struct java_file *file, struct token *start,
                             struct token *open)
{
    struct token *queue = argument(open, 4);
    struct pool *pool =
        pool_create(JDK_EXECUTOR, name_for(file, start), place_of(file, start));

    if (!queue) {
        not_modelled(file, open - 1);
        return;
    }
    limit_read(&pool->core, value_of(file, argument(open, 0), pool->core.key), UNKNOWN);
    limit_read(&pool->max, value_of(file, argument(open, 1), pool->max.key), UNKNOWN);

    struct token *made = follow_variable(queue), *class = simple_name(made + 1);
    struct token *arguments = skip_generics(class + 1);
    bool is_plain = token_is(made, "new") && token_is(arguments, "(") &&
                    token_skip(arguments) == expression_end(made);
    struct value capacity =
        value_of(file, is_plain ? argument(arguments, 0) : NULL, "");
    capacity.place = place_of(file, made);
    bean_set_queue(pool, is_plain ? class->text : "", capacity);
    set_policy(pool, argument(open, argument(open, 6) ? 6 : 5));
    add(file, pool, start);
}

static void set_fixed(struct java_file *file, struct pool *pool, struct token *open,
                      bool is_single)
{
    struct value size = value_of(file, argument(open, 0), "the pool's size");

    if (is_single)
        size = (struct value){size.key, pool->place, .text = "1"};
    limit_read(&pool->core, size, UNKNOWN);
    if (pool->type != SCHEDULER)
        pool->max = pool->core;
    pool->queue.key = "a ThreadPoolExecutor and an ArrayBlockingQueue";
}

static void read_scheduled(struct java_file *file, struct token *start,
                           struct token *open, bool is_single)
{
    struct pool *pool =
        pool_create(SCHEDULER, name_for(file, start), place_of(file, start));

    if (!is_in_bean(file, start))
        pool->kind = "executor";
    set_fixed(file, pool, open, is_single);
    add(file, pool, start);
}

/* Executors.newFixedThreadPool(8) and the like. */
static void read_factory(struct java_file *file, struct token *name)
{
    const char *what = name->text + strlen("new");
    struct pool *pool =
        pool_create(JDK_EXECUTOR, name_for(file, name), place_of(file, name));

    if (is_one_of(what, "FixedThreadPool SingleThreadExecutor")) {
        set_fixed(file, pool, name + 1, *what == 'S');
    } else if (equals(what, "CachedThreadPool")) {
        pool->core.value = pool->queue.value = 0;
        pool->max = (struct limit){
            UNBOUNDED, .key = "a maximum, in a ThreadPoolExecutor of your own,"};
    } else if (ends_with(what, "ThreadPerTaskExecutor")) {
        pool_use_thread_per_task(pool, *what == 'V');
        pool->max.key = "a Semaphore round the tasks";
    } else {
        if (is_one_of(what, "ScheduledThreadPool SingleThreadScheduledExecutor"))
            read_scheduled(file, name, name + 1, what[1] == 'i');
        else if (equals(what, "WorkStealingPool"))
            not_modelled(file, name);
        return;
    }
    add(file, pool, name);
}

/* builder.corePoolSize(4).build(). The builder that Boot injects starts from its
 * properties; any other variable may have been configured anywhere. */
static void read_builder(struct java_file *file, struct token *start, struct token *dot)
{
    const struct variable *variable = start->variable;
    struct pool *pool =
        pool_create(SPRING_EXECUTOR, name_for(file, start), place_of(file, start));
    bool is_injected = variable && (variable->assignments == 0 || variable->is_field) &&
                       !token_is(variable->name + 1, "=");
    struct token *at = dot;

    file->app->uses_boots_builder |= is_injected;
    if (is_injected && file->app->environment->has_settings) {
        pool->type = BOOT_EXECUTOR;
        pool->core.value = pool_create(BOOT_EXECUTOR, "", pool->place)->core.value;
        boot_configure_executor(file->app, pool);
    } else if (variable) {
        pool_forget_defaults(pool, pool->place, "the builder is configured elsewhere");
    }
    for (; token_is(at, ".") && token_is(at + 2, "("); at = token_skip(at + 2)) {
        if (token_is(at + 1, "build")) {
            add(file, pool, start);
            return;
        }
        if (ends_with(at[1].text, "ustomizers"))
            pool_forget_defaults(pool, place_of(file, at), "a customizer may set it");
        call_setter(file, pool, at + 1, true);
    }
}

static void read_new(struct java_file *file, struct token *start)
{
    struct token *class = simple_name(start + 1), *open = class + 1,
                 *after = token_skip(open);
    struct token *assigned = assigned_name(start);

    if (!token_is(open, "(") ||
        (!strstr(class->text, "Executor") && !strstr(class->text, "Scheduler") &&
         !strstr(class->text, "Pool") && !strstr(class->text, "Hikari")))
        return;

    struct pool *pool =
        bean_create(class->text, name_for(file, start), place_of(file, start));
    if (token_is(class, "ThreadPoolExecutor"))
        read_constructor(file, start, open);
    else if (token_is(class, "ScheduledThreadPoolExecutor"))
        read_scheduled(file, start, open, false);
    else if (is_one_of(class->text, BUILDERS))
        read_builder(file, start, after);
    else if (!pool && assigned && assigned->variable &&
             equals(assigned->variable->type, "ThreadPoolTaskExecutor"))
        pool_forget_defaults(add(file,
                                 pool_create(SPRING_EXECUTOR, name_for(file, start),
                                             place_of(file, start)),
                                 start),
                             place_of(file, start), "a subclass may set it");
    else if (!pool && (is_one_of(class->text, "ForkJoinPool QueuedThreadPool") ||
                       ends_with(class->text, "ThreadPoolExecutor") ||
                       ends_with(class->text, "PoolTaskExecutor")))
        not_modelled(file, class);
    if (!pool)
        return;

    if (pool->type == CONNECTIONS) {
        file->app->own_data_source = pool->place;
        if (argument(open, 0) && token_is(class, "HikariDataSource"))
            return; /* its HikariConfig is the pool */
        if (argument(open, 0))
            pool_forget_defaults(pool, pool->place, "it comes from other properties");
    }
    add(file, pool, start);
    if (token_is(after, "{") && token_is(after + 1, "{")) {
        for (struct token *at = after + 2; at < after[1].partner; at = token_skip(at))
            if (starts_with(at->text, "set"))
                call_setter(file, pool, at, strchr(";{.", *at[-1].text) != NULL);
    } else if (!token_is(start - 1, "return") && !(assigned && assigned->variable) &&
               pool->type != SIMPLE_EXECUTOR) {
        pool_forget_defaults(pool, pool->place, "other code may set it");
    }
}

/* Whether a statement runs whenever the one that made the pool has run. */
static bool always_follows(const struct variable *variable, const struct token *name)
{
    const struct token *first = token_is(name - 1, ".") ? name - 2 : name;

    const struct token *block = name->enclosing, *home = variable->created->enclosing;

    /* Spring's executor does nothing until some method has set it up. */
    bool sets_up_field = home && home->opens_class && block &&
                         block->enclosing == home &&
                         variable->pool->type != JDK_EXECUTOR &&
                         (!variable->set_in || variable->set_in == block);

    return (block == home || sets_up_field) && strchr(";{}", *first[-1].text);
}

/* Whether it is an argument of a call that may go on setting it up. */
static bool is_handed_over(const struct variable *variable, const struct token *name)
{
    const struct pool *pool = variable->pool;
    const struct token *open = name->enclosing;

    if (!open || !token_is(open, "(") || !strchr("(,", *name[-1].text) ||
        !strchr(",)", *name[1].text) || open[-1].type != TOKEN_NAME ||
        token_is(open - 2, "new") || pool->type == JDK_EXECUTOR ||
        ends_with(open[-1].text, "Async") || starts_with(open[-1].text, "set"))
        return false;
    return open->enclosing == variable->created->enclosing ||
           (!pool->core.place.file && !pool->max.place.file && !pool->queue.place.file);
}

/* A use of a variable that holds a pool. */
static void read_use(struct java_file *file, struct token *name)
{
    struct variable *variable = name->variable;
    struct pool *pool = variable->pool;
    const struct token *open = name->enclosing;

    if (token_is(name + 1, ".") && starts_with(name[2].text, "set")) {
        call_setter(file, pool, name + 2, always_follows(variable, name));
        if (!variable->set_in)
            variable->set_in = open;
    } else if (token_is(name + 1, "::") && is_one_of(name[2].text, SIZE_SETTERS)) {
        bean_set(pool, name[2].text + 3,
                 (struct value){"it", place_of(file, name),
                                .unknown = "other code sets it"});
    } else if (is_handed_over(variable, name)) {
        pool_forget_defaults(pool, place_of(file, name), "this call may set it");
    }
}

/* A fragment that starts with the setters. */
static void read_undeclared(struct java_file *file, struct token *name)
{
    struct pool *pool = pool_create(SPRING_EXECUTOR, name->text, place_of(file, name));

    pool_forget_defaults(pool, pool->place, "the pool is made elsewhere");
    name->variable->pool = add(file, pool, name);
    name->variable->created = name;
    read_use(file, name);
}

/* A setter on something that this file did not create. */
static void read_foreign_setter(struct java_file *file, const struct token *name)
{
    if (file->has_executor_customizer && is_one_of(name->text, SIZE_SETTERS))
        file->app->executor_customizer = place_of(file, name);
    else if (is_one_of(name->text,
                       "setMaxThreads setMinSpareThreads setMaxQueueSize") &&
             strstr(file->text, "Tomcat"))
        file->app->tomcat_customizer = place_of(file, name);
    else if (is_one_of(name->text, SIZE_SETTERS) && !file->foreign_setter.file)
        file->foreign_setter = place_of(file, name);
}

/* It may be setting a pool that a helper method in this file returned. */
static void report_foreign_setter(struct java_file *file, struct pool *first)
{
    for (struct pool *pool = first; pool; pool = pool->next)
        if (pool->type == SPRING_EXECUTOR)
            pool_forget_defaults(pool, file->foreign_setter, "this call may set it");
    finding_add(file->app->report, UNKNOWN_VALUE, NULL, file->foreign_setter,
                "This sizes a pool that is made elsewhere.",
                "If that pool is in the table, this call overrides it.");
}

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
    if (file.foreign_setter.file)
        report_foreign_setter(&file, before ? before->next : app->report->pools);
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
