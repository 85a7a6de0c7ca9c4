import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;

/** Chapter 15's virtual threads. This compiles on JDK 17, and runs on 21 or later. */
final class VirtualClaims {
    /** The argument is a folder for Tomcat's files and a dump. */
    public static void main(String[] args) throws InterruptedException {
        TomcatClaims.checkVirtualThreads(args[0]);
        Claims.check("15: Thread.print shows no waiting virtual thread, and dump_to_file all", () -> {
            var database = new Gate();
            var threads = new VirtualThreadExecutor("request-");
            for (int i = 0; i < 300; i++) threads.execute(database);
            database.awaitArrivals(300);

            String pid = Long.toString(ProcessHandle.current().pid());
            Path dump = Path.of(args[0], "dump.txt").toAbsolutePath();
            // A thread shows while it is still on its carrier, on the way to its wait.
            Claims.await(() -> atGate(Claims.outputOf("jcmd", pid, "Thread.print")) == 0);
            Claims.outputOf("jcmd", pid, "Thread.dump_to_file", "-overwrite", dump.toString());
            Claims.expect(300L, atGate(Files.readString(dump)));
            database.open();
        });
        Claims.report();
    }

    private static long atGate(String dump) {
        return Pattern.compile("Gate\\.run\\(").matcher(dump).results().count();
    }
}
