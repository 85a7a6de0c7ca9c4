#include "bean.h"
#include "document.h"
#include "lab/explain/strutil.h"

struct pool *bean_create(const char *class_name, const char *name, struct place place)
{
    if (is_one_of(class_name, "ThreadPoolTaskExecutor ThreadPoolExecutorFactoryBean"))
        return pool_create(SPRING_EXECUTOR, name, place);
    if (equals(class_name, "ThreadPoolTaskScheduler"))
        return pool_create(SCHEDULER, name, place);
    if (is_one_of(class_name, "HikariConfig HikariDataSource"))
        return pool_create(CONNECTIONS, name, place);
    if (!is_one_of(class_name, "SimpleAsyncTaskExecutor VirtualThreadTaskExecutor"))
        return NULL;

    struct pool *pool = pool_create(SIMPLE_EXECUTOR, name, place);
    pool->blocks_at_limit = true;
    pool->virtual_threads = starts_with(class_name, "Virtual");
    return pool;
}

bool is_executor_class(const char *class_name)
{
    return ends_with(class_name, "TaskExecutor") ||
           is_one_of(
               class_name,
               "Executor ExecutorService ScheduledExecutorService ForkJoinPool "
               "ThreadPoolExecutor ScheduledThreadPoolExecutor TaskExecutorAdapter "
               "ListeningExecutorService ThreadPoolExecutorFactoryBean "
               "ThreadPoolTaskScheduler SimpleAsyncTaskScheduler "
               "ConcurrentTaskScheduler DelegatingSecurityContextExecutor");
}

bool is_scheduler_class(const char *class_name)
{
    return ends_with(class_name, "TaskScheduler") ||
           is_one_of(class_name,
                     "ScheduledExecutorService ScheduledThreadPoolExecutor");
}

static bool set_flag(bool *flag, struct value value)
{
    return !value.text || parse_spring_flag(value.text, flag);
}

static bool set_policy(struct pool *pool, struct value value)
{
    static const char *const classes[] = {"AbortPolicy", "CallerRunsPolicy",
                                          "DiscardPolicy", "DiscardOldestPolicy"};
    static const enum executor_policy policies[] = {
        EXECUTOR_ABORT, EXECUTOR_CALLER_RUNS, EXECUTOR_DISCARD,
        EXECUTOR_DISCARD_OLDEST};

    pool->policy_unknown = value.unknown != NULL;
    for (size_t i = 0; value.text && i < sizeof classes / sizeof *classes; i++) {
        if (strstr(value.text, classes[i])) {
            pool->config.policy = policies[i];
            return true;
        }
    }
    return !value.text;
}

void bean_set_handler(struct pool *pool, const char *class_name)
{
    bool is_jdks = is_one_of(class_name, "AbortPolicy CallerRunsPolicy DiscardPolicy "
                                         "DiscardOldestPolicy");

    set_policy(pool, is_jdks ? (struct value){.text = class_name}
                             : (struct value){.unknown = "it is the user's own"});
}

bool bean_set(struct pool *pool, const char *property, struct value value)
{
    const char *name = relaxed(property);
    bool rejects = !pool->blocks_at_limit, is_valid = true;
    long seconds;

    if (is_one_of(name, "corepoolsize coresize poolsize minimumidle"))
        return limit_read(&pool->core, value, UNKNOWN);
    if (is_one_of(name, "maxpoolsize maximumpoolsize maxsize"))
        return pool->type == SCHEDULER || limit_read(&pool->max, value, UNKNOWN);
    if (equals(name, "queuecapacity"))
        return limit_read(&pool->queue, value, 0);
    if (equals(name, "concurrencylimit"))
        return limit_read(&pool->max, value, UNBOUNDED);
    if (equals(name, "connectiontimeout") && pool->type == CONNECTIONS)
        return limit_read(&pool->connection_timeout, value, UNKNOWN);
    if (is_one_of(name, "allowcorethreadtimeout keepaliveseconds keepalive"))
        pool->keep_alive_unknown |= value.unknown != NULL;
    if (equals(name, "allowcorethreadtimeout"))
        return set_flag(&pool->config.core_timeout, value);
    if (equals(name, "prestartallcorethreads"))
        return set_flag(&pool->config.prestart, value);
    if (equals(name, "virtualthreads"))
        return set_flag(&pool->virtual_threads, value);
    if (is_one_of(name, "rejectedexecutionhandler handler"))
        return set_policy(pool, value);
    if (is_one_of(name, "threadnameprefix poolname"))
        pool->runtime_name = value.text;
    if (equals(name, "rejecttaskswhenlimitreached")) {
        is_valid = set_flag(&rejects, value);
        pool->blocks_at_limit = !rejects;
    }
    if (equals(name, "keepaliveseconds") && value.text) {
        is_valid = parse_spring_int(value.text, &seconds) && seconds >= 0;
        if (is_valid)
            pool->config.keep_alive_ms = (int64_t)seconds * 1000;
    }
    return is_valid;
}

void bean_set_queue(struct pool *pool, const char *class_name, struct value capacity)
{
    bool is_linked = is_one_of(class_name, "LinkedBlockingQueue LinkedBlockingDeque");

    pool->queue = (struct limit){UNKNOWN, pool->queue.key, capacity.place, NULL};
    capacity.key = pool->queue.key;
    if (equals(class_name, "SynchronousQueue"))
        pool->queue.value = 0;
    else if (is_one_of(class_name,
                       "PriorityBlockingQueue LinkedTransferQueue DelayQueue") ||
             (is_linked && !capacity.text && !capacity.unknown))
        pool->queue.value = UNBOUNDED;
    else if (is_linked || equals(class_name, "ArrayBlockingQueue"))
        limit_read(&pool->queue, capacity, UNKNOWN);
    else
        pool->queue.unknown = "the queue is not plainly one of the JDK's";
}
