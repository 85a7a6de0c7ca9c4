import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Compare POOLLAB DIRECTORY SEED COUNT checks the driver against the traces recorded
 * under DIRECTORY, then `poollab replay` against the driver on COUNT random scenarios.
 */
final class Compare {
    private interface Witness {
        String trace(List<String> scenario) throws IOException, InterruptedException;
    }

    private int passed;
    private int failed;

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length != 4 || !args[2].matches("\\d{1,18}")
            || !args[3].matches("[1-9]\\d{0,8}")) {
            System.err.println("java: SEED must be a whole number, SCENARIOS at least 1");
            System.exit(2);
        }
        boolean agreed = recorded(Path.of(args[1]))
            && random(args[0], Long.parseLong(args[2]), Integer.parseInt(args[3]));
        System.exit(agreed ? 0 : 1);
    }

    private static boolean recorded(Path directory)
        throws IOException, InterruptedException {
        Compare tally = new Compare();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted().toList()) {
                if (!file.toString().endsWith(".scenario"))
                    continue;
                List<String> steps = Files.readAllLines(file);
                Path trace = Path.of(file.toString().replaceAll("scenario$", "trace"));
                tally.check(file.toString(), player -> steps.forEach(player::play),
                            "recorded", scenario -> Files.readString(trace));
            }
        }
        return tally.report("java " + System.getProperty("java.version") + ", recorded");
    }

    private static boolean random(String poollab, long firstSeed, int count)
        throws IOException, InterruptedException {
        Compare tally = new Compare();
        for (long seed = firstSeed; seed < firstSeed + count; seed++)
            tally.check("make check-java SEED=" + seed + " SCENARIOS=1",
                        new Generator(seed)::playOn, "poollab",
                        scenario -> replay(poollab, scenario));
        return tally.report("java");
    }

    /** An error message or a bad exit status becomes a row, and so a difference. */
    private static String replay(String poollab, List<String> scenario)
        throws IOException, InterruptedException {
        Process process =
            new ProcessBuilder("timeout", "" + Stage.WATCHDOG_SECONDS, poollab, "replay",
                               "-").redirectErrorStream(true).start();
        try (var input = process.getOutputStream()) {
            input.write(String.join("\n", scenario).getBytes(StandardCharsets.UTF_8));
        }
        String trace =
            new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        int status = process.waitFor();
        return status == 0 ? trace : trace + "(exit status " + status + ")";
    }

    private void check(String name, Consumer<Player> steps, String witnessName,
                       Witness witness) throws IOException, InterruptedException {
        try (Player player = new Player()) {
            try {
                steps.accept(player);
            } catch (RuntimeException problem) {
                printScenario(name, player.scenario);
                throw problem;
            }
            List<String> rows = witness.trace(player.scenario).lines()
                .map(row -> row.strip().replaceAll("\\s+", " ")).toList();

            if (rows.equals(player.trace)) {
                passed++;
            } else if (failed++ == 0) {
                printScenario(name, player.scenario);
                printDifference(player.trace, witnessName, rows);
            }
        }
    }

    private static void printScenario(String name, List<String> scenario) {
        System.out.println("# " + name);
        scenario.forEach(System.out::println);
    }

    private static void printDifference(List<String> java, String name,
                                        List<String> other) {
        int at = 0;
        while (row(java, at).equals(row(other, at)))
            at++;
        System.out.printf("%nThe first difference is in row %d:%n", at);
        System.out.printf("  %-9s %s%n", "", java.get(0));
        if (at > 1)
            System.out.printf("  %-9s %s%n", "before", java.get(at - 1));
        System.out.printf("  %-9s %s%n", "java", row(java, at));
        System.out.printf("  %-9s %s%n", name, row(other, at));
    }

    private static String row(List<String> trace, int index) {
        return index < trace.size() ? trace.get(index) : "(no row)";
    }

    private boolean report(String label) {
        System.out.printf("%s: %d passed, %d failed%n", label, passed, failed);
        return passed > 0 && failed == 0;
    }
}
