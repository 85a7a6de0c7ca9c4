import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.RejectedExecutionException;

/** Takes one scenario's steps on a real pool, and reads each row off it at rest. */
final class Player implements AutoCloseable {
    final List<String> scenario = new ArrayList<>();
    final List<String> trace =
        new ArrayList<>(List.of("step task result threads state running queued"));

    private final Stage stage = new Stage();
    private Pool pool;
    private int submitted;
    private boolean refused;

    List<Integer> running() {
        return stage.running();
    }

    void play(String line) {
        scenario.add(line);
        String[] words =
            line.replaceAll("#.*", "").strip().toLowerCase(Locale.ROOT).split("\\s+");

        switch (words[0]) {
            case "" -> { }
            case "submit" -> {
                int count = words.length > 1 ? Integer.parseInt(words[1]) : 1;
                for (int i = 0; i < count; i++) {
                    int id = ++submitted;
                    observe("submit", id, submit(id));
                }
            }
            case "finish" -> observe("finish", finish(words[1]), "-");
            case "shutdown-now" -> observe(words[0], 0, "returned:" + runs(stop()));
            default -> {
                change(words[0], pairs(words));
                observe(words[0], 0, "-");
            }
        }
    }

    @Override
    public void close() {
        if (pool != null)
            pool.executor().shutdownNow();
    }

    private void change(String step, Map<String, String> pairs) {
        switch (step) {
            case "pool" -> pool = Pool.of(pairs, stage, () -> refused = true);
            case "expire" -> stage.expire();
            case "resize" ->
                pool.resize(Pool.limit(pairs.get("core")), Pool.limit(pairs.get("max")));
            case "shutdown" -> pool.executor().shutdown();
            default -> throw new IllegalArgumentException("unknown step: " + step);
        }
    }

    private String submit(int id) {
        Stage.Task task = stage.new Task(id);
        int threadsBefore = stage.threadsMade();

        refused = false;
        try {
            pool.executor().execute(task);
        } catch (RejectedExecutionException refusal) {
            stage.forget(List.of(id));
            return "rejected";
        }
        List<Integer> dropped = refused ? stage.dropped(pool.queue()) : List.of();
        stage.settle(pool.queue());

        if (task.ranOnCaller)
            return "ran-on-caller";
        if (!dropped.isEmpty())
            return dropped.contains(id) ? "discarded" : "displaced:" + runs(dropped);
        if (!running().contains(id))
            return "queued";
        return stage.threadsMade() > threadsBefore ? "new-thread" : "idle-thread";
    }

    /** Returns the task that it finished, or 0 if there was none to choose. */
    private int finish(String which) {
        List<Integer> running = running();
        int id = switch (which) {
            case "oldest" -> running.isEmpty() ? 0 : running.get(0);
            case "newest" -> running.isEmpty() ? 0 : running.get(running.size() - 1);
            default -> Integer.parseInt(which);
        };
        if (id != 0)
            stage.finish(id);
        return id;
    }

    private List<Integer> stop() {
        List<Integer> returned = Stage.ids(pool.executor().shutdownNow());
        stage.forget(returned);
        return returned;
    }

    private void observe(String step, int task, String result) {
        stage.settle(pool.queue());
        String state = pool.executor().isTerminated() ? "terminated"
                       : pool.executor().isShutdown() ? "draining" : "open";
        trace.add(String.join(" ", step, task == 0 ? "-" : "" + task, result,
                              "" + pool.threads().getAsInt(), state, runs(running()),
                              runs(Stage.ids(pool.queue()))));
    }

    private static Map<String, String> pairs(String[] words) {
        Map<String, String> pairs = new HashMap<>();
        for (int i = 1; i < words.length; i++) {
            String[] pair = words[i].split("=");
            pairs.put(pair[0], pair[1]);
        }
        return pairs;
    }

    /** Writes 1, 2, 3, 7 as "1-3,7". */
    private static String runs(List<Integer> ids) {
        StringJoiner text = new StringJoiner(",").setEmptyValue("-");
        for (int first = 0, last = 0; first < ids.size(); first = ++last) {
            while (last + 1 < ids.size() && ids.get(last + 1) == ids.get(last) + 1)
                last++;
            text.add(ids.get(first) + (last > first ? "-" + ids.get(last) : ""));
        }
        return text.toString();
    }
}
