import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** What chapter 3's bounded pool shows when its mail server stops answering. */
record StalledMail(String rejection, String dump) {
    private static final String REJECTION_FILE = "03-rejection.txt";
    private static final String DUMP_FILE = "03-thread-dump.txt";
    static final String EXCERPTS_FILE = "03-excerpts.txt";

    private record Email(int order, ServerSocket server) implements Runnable {
        @Override
        public void run() {
            try (var socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
                socket.getInputStream().read();
            } catch (IOException e) {
                if (!server.isClosed()) throw new UncheckedIOException(e);
            }
        }

        @Override
        public String toString() {
            return "Email[order=" + order + "]";
        }
    }

    /** Records a run in the given folder, for the chapter to print. */
    public static void main(String[] args) throws Exception {
        StalledMail run = run();
        Files.writeString(Path.of(args[0], REJECTION_FILE), run.rejection + "\n");
        Files.writeString(Path.of(args[0], DUMP_FILE), run.dump);
        Files.writeString(Path.of(args[0], EXCERPTS_FILE), run.excerpts());
    }

    static StalledMail recordedIn(Path folder) throws IOException {
        return new StalledMail(Files.readString(folder.resolve(REJECTION_FILE)).strip(),
                Files.readString(folder.resolve(DUMP_FILE)));
    }

    static StalledMail run() throws Exception {
        var pool = new ThreadPoolTaskExecutor();
        pool.setThreadNamePrefix("task-");
        pool.setCorePoolSize(8);
        pool.setMaxPoolSize(8);
        pool.setQueueCapacity(16);
        pool.initialize();
        try (var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            for (int order = 1; order <= 24; order++) pool.execute(new Email(order, silent));
            Claims.await(() -> threadsReadingASocket() == 8);
            var refusal = Claims.thrownBy(TaskRejectedException.class,
                    () -> pool.execute(new Email(25, silent)));
            String pid = Long.toString(ProcessHandle.current().pid());
            return new StalledMail(refusal.getCause().toString(),
                    Claims.outputOf("jcmd", pid, "Thread.print"));
        } finally {
            pool.shutdown();
        }
    }

    private static long threadsReadingASocket() {
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> thread.getKey().getName().startsWith("task-"))
                .map(thread -> thread.getValue())
                .filter(stack -> stack.length > 0 && stack[0].getMethodName().equals("read0"))
                .count();
    }

    /** The parts that the chapter prints, with the rejection folded to fit the page. */
    String excerpts() {
        int worker = dump.indexOf("\"task-1\"");
        return "== Rejection\n" + rejection.replace(" rejected", "\n  rejected")
                        .replace("[Running", "\n  [Running")
                + "\n\n== Worker\n" + dump.substring(worker, dump.indexOf("\n\n", worker) + 1);
    }

    /** What the chapter reads from a run, without the addresses and times that vary. */
    String reading() {
        int stalled = 0;
        for (String thread : dump.split("\n\n"))
            if (thread.startsWith("\"task-") && thread.contains("State: RUNNABLE")
                    && thread.matches("(?s).*SocketDispatcher.read0.*Email.run.*runWorker.*"))
                stalled++;
        return stalled + " runnable in a read; " + rejection.replaceAll("@\\p{XDigit}+", "");
    }
}
