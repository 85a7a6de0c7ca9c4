import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** Puts the same loads on poollab simulate and, in real time, on a JDK pool and a semaphore. */
final class RealPool {
    private static final int SEEDS = 20;
    private static final double MOST_POINTS_APART = 2;

    /** Times are in milliseconds. A slow spell starts at second 10, and lasts ten. */
    record Load(int rate, int p50, int p99, int connections, double hold, int threads, int queue,
            int slowFactor, int seconds) {
        String options() {
            return ("--rate %d --p50 %dms --p99 %dms --connections %d --hold %sms --core %d --max %d"
                    + " --queue %d --duration %ds").formatted(rate, p50, p99, connections, hold,
                            threads, threads, queue, seconds)
                    + (slowFactor > 1 ? " --at 10s --slow 10s --slow-factor " + slowFactor : "");
        }
    }

    private static final List<Load> LOADS = List.of(
            new Load(300, 40, 900, 10, 19.6, 10, 100, 1, 120),
            new Load(300, 40, 900, 10, 19.6, 40, 100, 1, 120),
            new Load(300, 40, 900, 10, 19.6, 40, 100, 5, 60),
            new Load(300, 40, 900, 10, 19.6, 200, 100, 5, 60),
            new Load(120, 80, 400, 4, 32, 16, 5, 1, 120),
            new Load(600, 15, 200, 8, 12, 24, 30, 3, 60),
            new Load(90, 300, 1500, 20, 300, 60, 20, 1, 120));

    /** A sleep overruns, by a millisecond on a busy machine. The next is that much shorter. */
    private static final class Work {
        private final DoubleAdder overrun = new DoubleAdder();

        void take(double ms) {
            double end = now() + ms - overrun.sumThenReset();
            sleepUntil(end);
            overrun.add(now() - end);
        }
    }

    /** The argument is the path of poollab. */
    public static void main(String[] args) throws Exception {
        var runs = new ArrayList<FutureTask<Double>>();
        for (Load load : LOADS) runs.add(new FutureTask<>(() -> real(load)));
        for (var run : runs) new Thread(run).start();
        for (var run : runs) run.get();

        boolean agree = true;
        System.out.printf("JDK %d; times in ms%56s%n", Runtime.version().feature(), "refused");
        System.out.println("rate  p50   p99  connections   hold  threads  queue  slow   real  simulated");
        for (int i = 0; i < LOADS.size(); i++) {
            Load load = LOADS.get(i);
            double real = runs.get(i).get(), simulated = simulated(args[0], load);
            System.out.printf("%4d %4d %5d %12d %6.1f %8d %6d %5s %5.1f%% %9.1f%%%n", load.rate, load.p50,
                    load.p99, load.connections, load.hold, load.threads, load.queue,
                    load.slowFactor > 1 ? "x" + load.slowFactor : "no", real, simulated);
            agree &= Math.abs(real - simulated) <= MOST_POINTS_APART;
        }
        System.exit(agree ? 0 : 1);
    }

    /** The percentage refused. */
    private static double real(Load load) throws InterruptedException {
        var refused = new LongAdder();
        var pool = new ThreadPoolExecutor(load.threads, load.threads, 0, TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(load.queue), (task, full) -> refused.increment());
        var database = new Semaphore(load.connections, true);
        Work query = new Work(), rest = new Work();
        var random = new Random(1);
        double sigma = Math.log((double) load.p99 / load.p50) / 2.3263;
        double heldShare = load.hold / (load.p50 * Math.exp(sigma * sigma / 2));
        double start = now();
        long sent = 0;

        for (double at = 0; at < 1000 * load.seconds; at += 1000 * random.nextExponential() / load.rate) {
            double length = load.p50 * Math.exp(sigma * random.nextGaussian());
            sleepUntil(start + at);
            sent++;
            pool.execute(() -> {
                database.acquireUninterruptibly();
                boolean slow = now() - start >= 10_000 && now() - start < 20_000;
                query.take(length * heldShare * (slow ? load.slowFactor : 1));
                database.release();
                rest.take(length * (1 - heldShare));
            });
        }
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
        return 100.0 * refused.sum() / sent;
    }

    private static double simulated(String poollab, Load load) throws Exception {
        Map<String, Long> sums = new HashMap<>();
        for (int seed = 1; seed <= SEEDS; seed++) {
            var command = new ArrayList<>(List.of(poollab, "simulate", "--json", "--seed", "" + seed));
            command.addAll(List.of(load.options().split(" ")));
            byte[] json = new ProcessBuilder(command).start().getInputStream().readAllBytes();
            Pattern.compile("\"(arrived|rejected)\": (\\d+)")
                    .matcher(new String(json, StandardCharsets.UTF_8)).results()
                    .forEach(found -> sums.merge(found.group(1), Long.valueOf(found.group(2)), Long::sum));
        }
        return 100.0 * sums.get("rejected") / sums.get("arrived");
    }

    private static double now() {
        return System.nanoTime() / 1e6;
    }

    private static void sleepUntil(double ms) {
        while (now() < ms) LockSupport.parkNanos((long) ((ms - now()) * 1e6));
    }
}
