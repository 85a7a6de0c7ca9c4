#include "stack.h"
#include "lab/explain/arena.h"
#include "lab/explain/strutil.h"

#define JUC "java.util.concurrent."

const char *const activity_names[ACTIVITY_COUNT] = {
    "idle",
    "waiting for a connection",
    "waiting on a future",
    "waiting on a lock",
    "waiting on a semaphore or latch",
    "waiting on a socket",
    "doing other work",
    "with no stack",
};

struct sign {
    const char *frame;
    enum activity activity;
};

/* These count only among the JDK's frames at the top of the stack. */
static const struct sign jdk_signs[] = {
    {JUC "ThreadPoolExecutor.getTask", IDLE},
    {JUC "ForkJoinPool.awaitWork", IDLE},
    {JUC "FutureTask.get", ON_FUTURE},
    {JUC "FutureTask.awaitDone", ON_FUTURE},
    {JUC "CompletableFuture.get", ON_FUTURE},
    {JUC "CompletableFuture.join", ON_FUTURE},
    {JUC "CompletableFuture.waitingGet", ON_FUTURE},
    {JUC "ForkJoinTask.awaitDone", ON_FUTURE},
    {JUC "ForkJoinTask.externalAwaitDone", ON_FUTURE},
    {JUC "locks.ReentrantLock.lock", ON_LOCK},
    {JUC "locks.ReentrantReadWriteLock$ReadLock.lock", ON_LOCK},
    {JUC "locks.ReentrantReadWriteLock$WriteLock.lock", ON_LOCK},
    {JUC "Semaphore.", ON_SIGNAL},
    {JUC "CountDownLatch.await", ON_SIGNAL},
    {"java.net.SocketInputStream.", ON_SOCKET},
    {"java.net.SocketOutputStream.", ON_SOCKET},
    {"java.net.Socket", ON_SOCKET},
    {"sun.nio.ch.NioSocketImpl.", ON_SOCKET},
    {"sun.nio.ch.SocketDispatcher.", ON_SOCKET},
    {"sun.nio.ch.SocketChannelImpl.", ON_SOCKET},
    {"jdk.internal.net.http.HttpClientImpl.send", ON_SOCKET},
};

/* And these only as the first frame below those. */
static const struct sign library_signs[] = {
    {"com.zaxxer.hikari.util.ConcurrentBag.borrow", ON_CONNECTION},
    {"com.zaxxer.hikari.pool.HikariPool.getConnection", ON_CONNECTION},
    {"org.apache.tomcat.jdbc.pool.FairBlockingQueue.poll", ON_CONNECTION},
    {"com.alibaba.druid.pool.DruidDataSource.takeLast", ON_CONNECTION},
    {"com.alibaba.druid.pool.DruidDataSource.pollLast", ON_CONNECTION},
    {"com.mchange.v2.resourcepool.BasicResourcePool.awaitAvailable", ON_CONNECTION},
    {"org.apache.tomcat.dbcp.pool2.impl.LinkedBlockingDeque.", ON_CONNECTION},
    {"org.apache.tomcat.util.threads.TaskQueue.take", IDLE},
    {"org.apache.tomcat.util.threads.TaskQueue.poll", IDLE},
    {"org.eclipse.jetty.util.BlockingArrayQueue.", IDLE},
    {"org.eclipse.jetty.util.thread.ReservedThreadExecutor", IDLE},
};

static void match(struct stack *stack, const char *frame, const struct sign *signs,
                  size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (starts_with(frame, signs[i].frame))
            stack->has[signs[i].activity] = true;
}

void stack_add_frame(struct stack *stack, const char *frame)
{
    bool is_jdk = starts_with(frame, "java.") || starts_with(frame, "jdk.") ||
                  starts_with(frame, "sun.");

    stack->frames++;
    if (!stack->caller && is_jdk)
        match(stack, frame, jdk_signs, sizeof jdk_signs / sizeof *jdk_signs);
    else if (!stack->caller)
        match(stack, frame, library_signs,
              sizeof library_signs / sizeof *library_signs);
    if (!stack->caller && !is_jdk)
        stack->caller = arena_copy(&per_file, frame, strcspn(frame, "("));
    stack->runs_refused_task |= strstr(frame, "$CallerRunsPolicy.") != NULL;

    /* A pool may use a queue of any class. */
    if (strstr(frame, "ThreadPoolExecutor.getTask"))
        stack->has[IDLE] = stack->is_worker = true;
    if (starts_with(frame, "org.apache.commons.dbcp") &&
        strstr(frame, "PoolingDataSource.getConnection"))
        stack->has[ON_CONNECTION] |= !stack->has[ON_SOCKET];
    stack->is_tomcat |=
        starts_with(frame, "org.apache.tomcat.util.threads.") ||
        starts_with(frame, "org.apache.tomcat.util.net.SocketProcessorBase");
    stack->is_worker |=
        strstr(frame, ".runWorker") ||
        starts_with(frame, "org.eclipse.jetty.util.thread.QueuedThreadPool");
    stack->is_scheduler |= starts_with(frame, JUC "ScheduledThreadPoolExecutor");
    stack->is_carrier |= starts_with(frame, "java.lang.VirtualThread.runContinuation");
}

enum activity stack_activity(const struct stack *stack)
{
    /* HttpClient.send waits on a future, but what it waits for is the network. */
    static const enum activity order[] = {IDLE,      ON_CONNECTION, ON_SOCKET,
                                          ON_FUTURE, ON_LOCK,       ON_SIGNAL};

    if (stack->is_blocked && !stack->has[ON_CONNECTION])
        return ON_LOCK;
    for (size_t i = 0; i < sizeof order / sizeof *order; i++)
        if (stack->has[order[i]])
            return order[i];
    return stack->frames ? OTHER_WORK : NO_STACK;
}
