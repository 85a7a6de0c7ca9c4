#include "creation.h"
#include "lab/explain/settings/bean.h"
#include "lab/explain/settings/boot.h"
#include "lab/explain/strutil.h"
#include "setters.h"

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

/* A constructor's sixth argument is this or a handler, whose lambda has two parameters.
 */
static bool is_thread_factory(struct token *first)
{
    const struct token *end = expression_end(first);

    if (token_is(first + 1, "->") || token_is(first + 2, "new"))
        return true;
    if (token_is(first, "(") && token_is(token_skip(first), "->"))
        return !argument(first, 1);
    for (struct token *at = first; at < end; at = token_skip(at))
        if (strstr(at->text, "Factory") || token_is(at, "factory") ||
            (at->variable && strstr(at->variable->type, "ThreadFactory")))
            return true;
    return false;
}

void read_constructor(struct java_file *file, struct token *start, struct token *open)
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
    set_keep_alive(file, pool, argument(open, 2), argument(open, 3));
    if (argument(open, 6))
        set_policy(pool, argument(open, 6));
    else if (argument(open, 5) && !is_thread_factory(argument(open, 5)))
        set_policy(pool, argument(open, 5));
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

void read_factory(struct java_file *file, struct token *name)
{
    const char *what = name->text + strlen("new");
    struct pool *pool =
        pool_create(JDK_EXECUTOR, name_for(file, name), place_of(file, name));

    if (is_one_of(what, "FixedThreadPool SingleThreadExecutor")) {
        set_fixed(file, pool, name + 1, *what == 'S');
    } else if (equals(what, "CachedThreadPool")) {
        pool->core.value = pool->queue.value = 0;
        pool->config.keep_alive_ms = 60000;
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

void read_builder(struct java_file *file, struct token *start, struct token *dot)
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

void read_new(struct java_file *file, struct token *start)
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

void read_undeclared(struct java_file *file, struct token *name)
{
    struct pool *pool = pool_create(SPRING_EXECUTOR, name->text, place_of(file, name));

    pool_forget_defaults(pool, pool->place, "the pool is made elsewhere");
    name->variable->pool = add(file, pool, name);
    name->variable->created = name;
    read_use(file, name);
}
