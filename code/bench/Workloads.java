import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/** workloads.c for the Java pools: the same arguments, rounds and rows. */
final class Workloads {
    static final int ROUND_TASKS = 1_000_000, CORE_BEFORE_BURST = 8, FEW_FUTURES = 20_000;
    static String workload, name;
    static int threads, producers, queue, tasks = scaled(40_000);
    static long wanted, refused;
    static Executor pool;
    static volatile CountDownLatch gate = new CountDownLatch(1);
    static final Semaphore answered = new Semaphore(0);

    /** A worker's count is the middle of an array, on a cache line of its own. */
    static final int MIDDLE = 16;
    static final Queue<AtomicLongArray> counters = new ConcurrentLinkedQueue<>();
    static final ThreadLocal<AtomicLongArray> mine = ThreadLocal.withInitial(() -> {
        var counter = new AtomicLongArray(2 * MIDDLE);
        counters.add(counter);
        return counter;
    });

    static final Runnable COUNT = () -> {
        var counter = mine.get();
        counter.setRelease(MIDDLE, counter.getPlain(MIDDLE) + 1);
    };
    static final Runnable WORK_10US = () -> {
        for (long end = System.nanoTime() + 10_000; System.nanoTime() < end;)
            continue;
        COUNT.run();
    };
    static final Runnable ANSWER = answered::release;
    static final Runnable HOLD = () -> {
        COUNT.run();
        try {
            gate.await();
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    };

    static int scaled(int count) {
        return System.getenv("SMOKE") != null ? (count + 99) / 100 : count;
    }

    static void expect(boolean holds, String claim) {
        if (!holds)
            throw new IllegalStateException("expected " + claim);
    }

    static void sleepUs(long us) {
        LockSupport.parkNanos(us * 1000);
    }

    static long counted() {
        long sum = 0;
        for (var counter : counters)
            sum += counter.get(MIDDLE);
        return sum;
    }

    static void awaitCount(int more) {
        wanted += more;
        for (long end = System.nanoTime() + 60_000_000_000L;
                counted() < wanted && System.nanoTime() < end;)
            sleepUs(50);
        expect(counted() == wanted, "each task to run once");
    }

    static void submit(Runnable task, int many) {
        Executor target = pool;
        for (int i = 0; i < many; i++)
            target.execute(task);
    }

    static void report(String suffix, String unit, double value) {
        System.out.println(String.join("\t", workload + suffix, name, unit, "" + value));
    }

    static void reportPerTask(long began) {
        double each = (double) (System.nanoTime() - began) / tasks;
        report("", "ns", each);
        tasks = scaled((int) Math.max(20, Math.min(2e5 / each, ROUND_TASKS / 1e3)) * 1000);
        tasks -= tasks % producers;
    }

    static void tiny() throws Exception {
        var helpers = new Thread[producers - 1];
        long began = System.nanoTime();
        for (int i = 0; i < helpers.length; i++) {
            helpers[i] = new Thread(() -> submit(COUNT, tasks / producers));
            helpers[i].start();
        }
        submit(COUNT, tasks / producers);
        for (var helper : helpers)
            helper.join();
        awaitCount(tasks);
        reportPerTask(began);
    }

    static void callAndWait(Future<?>[] handles, int many) throws Exception {
        var service = (ExecutorService) pool;
        Callable<Object> call = Executors.callable(COUNT);
        for (int i = 0; i < many; i++)
            handles[i] = service.submit(call);
        for (int i = 0; i < many; i++)
            handles[i].get();
    }

    static void futures() throws Exception {
        var handles = new Future<?>[workload.equals("futures-20k") ? FEW_FUTURES : tasks];
        long began = System.nanoTime();
        for (int sent = 0; sent < tasks; sent += handles.length)
            callAndWait(handles, Math.min(tasks - sent, handles.length));
        awaitCount(tasks);
        reportPerTask(began);
    }

    /** The workers' CPU time in ns (field 0) or turns on a core (2); not the JVM's own. */
    static long workersUsed(int field) throws IOException {
        long sum = 0;
        for (File thread : new File("/proc/self/task").listFiles()) {
            try {
                if (Files.readString(Path.of(thread + "/comm")).startsWith(Pools.THREAD_NAME))
                    sum += Long.parseLong(Files.readString(Path.of(thread + "/schedstat"))
                            .trim().split(" ")[field]);
            } catch (NoSuchFileException ended) {
                continue; // a compiler thread
            }
        }
        return sum;
    }

    static void roundTrip() throws Exception {
        int trips = scaled(500);
        var bean = ManagementFactory.getThreadMXBean();
        long total = 0, cpu = -workersUsed(0) - bean.getCurrentThreadCpuTime();
        for (int i = 0; i < trips; i++) {
            sleepUs(100);
            long began = System.nanoTime();
            submit(ANSWER, 1);
            answered.acquire();
            total += System.nanoTime() - began;
        }
        cpu += bean.getCurrentThreadCpuTime() + workersUsed(0);
        report("", "us", total / 1e3 / trips);
        report("-cpu", "us", cpu / 1e3 / trips);
    }

    static void refusal() {
        if (counted() == 0) {
            submit(HOLD, threads);
            awaitCount(threads);
            submit(HOLD, queue);
        }
        refused = 0;
        long began = System.nanoTime();
        for (int i = 0; i < tasks; i++) {
            try {
                pool.execute(HOLD);
            } catch (RejectedExecutionException full) {
                refused++;
            }
        }
        expect(refused == tasks, "a refusal");
        reportPerTask(began);
    }

    static void tenUs() {
        int many = scaled(20_000);
        long began = System.nanoTime();
        submit(WORK_10US, many);
        awaitCount(many);
        report("", "%", 100 * (many * 10_000.0 / threads) / (System.nanoTime() - began));
    }

    static void idle() throws Exception {
        submit(COUNT, 100);
        awaitCount(100);
        sleepUs(scaled(20_000));
        long turns = workersUsed(2), cpu = workersUsed(0);
        sleepUs(scaled(100_000));
        report("", "wake-ups", workersUsed(2) - turns);
        report("-cpu", "ms", (workersUsed(0) - cpu) / 10_000 / 100.0);
    }

    static void start(int core) throws Exception {
        pool = Pools.start(name, core, threads, queue,
                workload.startsWith("tiny") || workload.startsWith("hogs"));
        gate = new CountDownLatch(1);
        counters.clear();
        wanted = 0;
    }

    static void burst() throws Exception {
        start(CORE_BEFORE_BURST);
        Thread.sleep(20); // a hand-off reaches only a thread that is already waiting
        submit(HOLD, CORE_BEFORE_BURST);
        awaitCount(CORE_BEFORE_BURST);
        long began = System.nanoTime();
        submit(HOLD, threads - CORE_BEFORE_BURST);
        awaitCount(threads - CORE_BEFORE_BURST);
        report("", "ms", (System.nanoTime() - began) / 1e6);
        gate.countDown();
        Pools.stop(pool);
    }

    static double residentKib() throws IOException {
        return Double.parseDouble(Files.readString(Path.of("/proc/self/smaps_rollup"))
                .replaceAll("(?s).*Anonymous: *(\\d+).*", "$1"));
    }

    /** Earlier rounds' pools stay, or this one would reuse their memory. */
    static void threadMemory() throws Exception {
        double before = residentKib();
        start(threads);
        Thread.sleep(scaled(50));
        report("", "KiB", (residentKib() - before) / threads);
    }

    static double liveBytes() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(space -> space.getCollectionUsage() != null)
                .mapToLong(space -> space.getCollectionUsage().getUsed()).sum();
    }

    /** Live heap, which flatters Java: all the tasks are one shared object. */
    static void taskMemory() throws Exception {
        int many = queue = scaled(ROUND_TASKS / 4);
        double before = liveBytes();
        start(threads);
        submit(HOLD, many);
        awaitCount(threads);
        report("", "B", (liveBytes() - before) / many);
        gate.countDown();
        awaitCount(many - threads);
        report("-kept", "B", Math.max(0, liveBytes() - before) / many);
        Pools.stop(pool);
        pool = null;
    }

    static void round() throws Exception {
        switch (workload) {
            case "futures", "futures-20k" -> futures();
            case "round-trip" -> roundTrip();
            case "refusal" -> refusal();
            case "ten-us" -> tenUs();
            case "idle" -> idle();
            case "burst" -> burst();
            case "thread-memory" -> threadMemory();
            case "task-memory" -> taskMemory();
            default -> tiny();
        }
    }

    public static void main(String[] args) {
        try {
            workload = args[0];
            name = args[1];
            threads = Integer.parseInt(args[2]);
            producers = Integer.parseInt(args[3]);
            queue = Integer.parseInt(args[4]);
            if (!workload.equals("burst") && !workload.endsWith("-memory"))
                start(threads);
            var input = new BufferedReader(new InputStreamReader(System.in));
            for (System.out.println(); "go".equals(input.readLine()); System.out.println())
                round();
        } catch (Exception failure) {
            System.err.println("bench: " + failure);
            System.exit(1);
        }
        System.exit(0);
    }
}
