import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import org.apache.tomcat.util.threads.TaskQueue;

/**
 * A real executor. The JDK's and Tomcat's have the same methods but no common type that
 * declares them. Their queues are real too, except that the stage sees workers wait.
 */
record Pool(ExecutorService executor, BlockingQueue<Runnable> queue, IntSupplier threads,
            IntSupplier core, IntConsumer setCore, IntConsumer setMax) {

    static int limit(String text) {
        return text.equals("unbounded") ? Integer.MAX_VALUE : Integer.parseInt(text);
    }

    /** `onRefusal` runs whenever the JDK's pool turns to its rejection policy. */
    static Pool of(Map<String, String> settings, Stage stage, Runnable onRefusal) {
        int core = limit(settings.get("core"));
        int max = limit(settings.get("max"));
        int capacity = limit(settings.get("queue"));
        String reject = settings.getOrDefault("reject", "abort");
        boolean prestart = "yes".equals(settings.get("prestart"));
        boolean coreTimeout = "yes".equals(settings.get("core-timeout"));

        if ("threads-first".equals(settings.get("growth"))) {
            if (!prestart || !reject.equals("abort"))
                throw new IllegalArgumentException("Tomcat prestarts and aborts");
            TaskQueue queue = tomcatQueue(capacity, stage);
            var pool = new org.apache.tomcat.util.threads.ThreadPoolExecutor(
                core, max, 1, TimeUnit.MINUTES, queue, stage);
            queue.setParent(pool);
            pool.allowCoreThreadTimeOut(coreTimeout);
            return new Pool(pool, queue, pool::getPoolSize, pool::getCorePoolSize,
                            pool::setCorePoolSize, pool::setMaximumPoolSize);
        }

        var queue = watched(
            capacity == 0 ? new SynchronousQueue<>() : new LinkedBlockingQueue<>(capacity), stage);
        var pool = new ThreadPoolExecutor(core, max, 1, TimeUnit.MINUTES, queue, stage);
        RejectedExecutionHandler policy = policy(reject);
        pool.setRejectedExecutionHandler((task, refuser) -> {
            onRefusal.run();
            policy.rejectedExecution(task, refuser);
        });
        pool.allowCoreThreadTimeOut(coreTimeout);
        if (prestart)
            pool.prestartAllCoreThreads();
        return new Pool(pool, queue, pool::getPoolSize, pool::getCorePoolSize,
                        pool::setCorePoolSize, pool::setMaximumPoolSize);
    }

    /** Each setter throws if it would put core above max, so the order matters. */
    void resize(int newCore, int newMax) {
        if (newMax < core.getAsInt()) {
            setCore.accept(newCore);
            setMax.accept(newMax);
        } else {
            setMax.accept(newMax);
            setCore.accept(newCore);
        }
    }

    private static RejectedExecutionHandler policy(String name) {
        return switch (name) {
            case "abort" -> new ThreadPoolExecutor.AbortPolicy();
            case "caller-runs" -> new ThreadPoolExecutor.CallerRunsPolicy();
            case "discard" -> new ThreadPoolExecutor.DiscardPolicy();
            case "discard-oldest" -> new ThreadPoolExecutor.DiscardOldestPolicy();
            default -> throw new IllegalArgumentException("unknown policy: " + name);
        };
    }

    /** Passes every call to the real queue, and the two that wait through the stage. */
    @SuppressWarnings("unchecked")
    private static BlockingQueue<Runnable> watched(BlockingQueue<Runnable> real, Stage stage) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            boolean timed = method.getName().equals("poll") && arguments != null;
            if (timed || method.getName().equals("take"))
                return stage.idle(timed, real::take);
            return method.invoke(real, arguments);
        };
        return (BlockingQueue<Runnable>) Proxy.newProxyInstance(
            Pool.class.getClassLoader(), new Class<?>[] {BlockingQueue.class}, handler);
    }

    /** A subclass, because Tomcat's pool asks whether its queue is a TaskQueue. */
    private static TaskQueue tomcatQueue(int capacity, Stage stage) {
        return new TaskQueue(capacity) {
            @Override
            public Runnable take() throws InterruptedException {
                return stage.idle(false, super::take);
            }

            @Override
            public Runnable poll(long time, TimeUnit unit) throws InterruptedException {
                return stage.idle(true, super::take);
            }
        };
    }
}
