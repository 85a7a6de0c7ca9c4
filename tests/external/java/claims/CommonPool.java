import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;

/** Prints where five blocking tasks go. The pool is sized once, so each case needs a JVM. */
final class CommonPool {
    private static final int TASKS = 5;

    public static void main(String[] args) throws Exception {
        var gate = new Gate();
        var pool = ForkJoinPool.commonPool();
        for (int i = 0; i < TASKS; i++) CompletableFuture.runAsync(gate);

        // At rest, every task has a thread, or is queued while every worker is at the gate.
        Claims.await(() -> gate.threadNames.size() == TASKS
                || gate.threadNames.size() == pool.getParallelism()
                        && gate.threadNames.size() + pool.getQueuedSubmissionCount() == TASKS);
        System.out.printf("%d started, %d queued, %d in the pool", gate.threadNames.size(),
                pool.getQueuedSubmissionCount(), pool.getPoolSize());
        System.exit(0);
    }
}
