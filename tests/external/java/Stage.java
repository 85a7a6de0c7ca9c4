import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Supplies a pool's threads and tasks, and so knows where each of them is. It knows
 * nothing of the rules. The stage's monitor guards every field here.
 */
final class Stage implements ThreadFactory {
    static final int WATCHDOG_SECONDS = 60;

    private enum Place { MOVING, IN_TASK, IDLE, IDLE_TIMED }

    interface Wait {
        Runnable call() throws InterruptedException;
    }

    private final List<Worker> workers = new ArrayList<>();
    private final TreeMap<Integer, Task> running = new TreeMap<>();
    private final TreeSet<Integer> unstarted = new TreeSet<>();

    private final class Worker extends Thread {
        Place place = Place.MOVING;
        boolean expired;

        Worker(Runnable body) {
            super(body);
            setDaemon(true);
        }

        void arrive(Place next) {
            synchronized (Stage.this) {
                place = isInterrupted() ? Place.MOVING : next;
            }
        }

        /** A woken thread looks parked until it gets a core, so note the waking. */
        @Override
        public void interrupt() {
            if (currentThread() == this) { // a lock is putting the flag back
                super.interrupt();
                return;
            }
            synchronized (Stage.this) {
                place = Place.MOVING;
                super.interrupt();
            }
        }
    }

    /** Runs until it is finished or interrupted. On the submitter it ends at once. */
    final class Task implements Runnable {
        final int id;
        boolean ranOnCaller;
        private final CountDownLatch gate = new CountDownLatch(1);
        private Worker worker;

        Task(int id) {
            this.id = id;
            synchronized (Stage.this) {
                unstarted.add(id);
            }
        }

        @Override
        public void run() {
            synchronized (Stage.this) {
                if (!unstarted.remove(id))
                    throw new IllegalStateException("task " + id + " may not run");
                ranOnCaller = !(Thread.currentThread() instanceof Worker);
                if (ranOnCaller)
                    return;
                worker = (Worker) Thread.currentThread();
                worker.arrive(Place.IN_TASK);
                running.put(id, this);
            }
            try {
                gate.await();
            } catch (InterruptedException stop) {
                Thread.currentThread().interrupt();
            }
            synchronized (Stage.this) {
                running.remove(id);
            }
        }
    }

    static List<Integer> ids(Collection<Runnable> tasks) {
        return new ArrayList<>(tasks).stream().map(task -> ((Task) task).id).toList();
    }

    @Override
    public synchronized Thread newThread(Runnable body) {
        Worker worker = new Worker(body);
        workers.add(worker);
        return worker;
    }

    synchronized int threadsMade() {
        return workers.size();
    }

    synchronized List<Integer> running() {
        return List.copyOf(running.keySet());
    }

    synchronized void finish(int id) {
        Task task = running.get(id);
        if (task == null)
            throw new IllegalArgumentException("task " + id + " is not running");
        task.worker.place = Place.MOVING;
        task.gate.countDown();
    }

    /** After a refusal: forgets and returns the unstarted tasks that are not queued. */
    synchronized List<Integer> dropped(BlockingQueue<Runnable> queue) {
        List<Integer> dropped = new ArrayList<>(unstarted);
        dropped.removeAll(ids(queue));
        forget(dropped);
        return dropped;
    }

    synchronized void forget(List<Integer> ids) {
        unstarted.removeAll(ids);
    }

    /** A worker's wait on the real queue. A timed one times out only at expire(). */
    Runnable idle(boolean timed, Wait take) throws InterruptedException {
        Worker self = (Worker) Thread.currentThread();
        self.arrive(timed ? Place.IDLE_TIMED : Place.IDLE);
        try {
            return take.call();
        } catch (InterruptedException interruption) {
            synchronized (this) {
                if (!self.expired)
                    throw interruption;
                self.expired = false;
                return null;
            }
        } finally {
            self.arrive(Place.MOVING);
        }
    }

    /** Ends every timed wait empty-handed. The pool decides which threads then leave. */
    synchronized void expire() {
        for (Worker worker : workers) {
            if (worker.place == Place.IDLE_TIMED) {
                worker.expired = true;
                worker.interrupt();
            }
        }
    }

    /** Returns once nothing can move until the next step. */
    void settle(BlockingQueue<Runnable> queue) {
        long start = System.nanoTime();
        while (!atRest(queue)) {
            if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(WATCHDOG_SECONDS))
                throw new IllegalStateException("the Java pool did not come to rest");
            LockSupport.parkNanos(20_000); // gives the workers the core
        }
    }

    private synchronized boolean atRest(BlockingQueue<Runnable> queue) {
        boolean someoneIdle = false;

        // Oldest first: a thread that starts its own replacement is seen before it.
        for (Worker worker : workers) {
            Thread.State state = worker.getState();
            if (state == Thread.State.NEW || state == Thread.State.TERMINATED)
                continue;
            if (worker.place == Place.MOVING || state != Thread.State.WAITING)
                return false;
            someoneIdle |= worker.place != Place.IN_TASK;
        }

        // A task that is neither started nor queued is on its way to a worker.
        List<Integer> queued = ids(queue);
        return queued.size() == unstarted.size() && (queued.isEmpty() || !someoneIdle);
    }
}
