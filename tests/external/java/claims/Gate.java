import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** A task that notes its thread's name and waits until the gate is opened. */
final class Gate implements Runnable {
    final Set<String> threadNames = ConcurrentHashMap.newKeySet();
    private final Semaphore arrivals = new Semaphore(0);
    private final CountDownLatch opened = new CountDownLatch(1);

    @Override
    public void run() {
        threadNames.add(Thread.currentThread().getName());
        arrivals.release();
        try {
            opened.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException("interrupted at the gate", e);
        }
    }

    void awaitArrivals(int count) throws InterruptedException {
        arrivals.acquire(count);
    }

    void open() {
        opened.countDown();
    }
}
