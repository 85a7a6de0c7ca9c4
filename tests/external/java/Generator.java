import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Makes up a scenario from a seed. Limits are small, so that steps keep meeting them. */
final class Generator {
    private static final int STEPS = 40;

    private final Random random;

    Generator(long seed) {
        // Random is the same on every JDK, but begins alike for neighbouring seeds.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    /** Plays as it goes, because `finish ID` must name a task that is running. */
    void playOn(Player player) {
        player.play(pool());
        int shutdownAt = STEPS / 2 + random.nextInt(STEPS / 2);
        int submitPercent = 0;

        for (int i = 0; i < STEPS; i++) {
            if (i % 10 == 0) // spells of filling and of emptying
                submitPercent = random.nextBoolean() ? 45 : 8;
            if (i == shutdownAt)
                player.play(oneOf("shutdown", "shutdown", "shutdown-now"));
            else if (i > shutdownAt && random.nextInt(12) == 0)
                player.play(oneOf("shutdown", "shutdown-now"));
            else if (random.nextInt(100) < submitPercent)
                player.play("submit " + (1 + random.nextInt(4)));
            else
                player.play(otherStep(player.running()));
        }
    }

    /** Tomcat's executor always prestarts and aborts, and has no queue of 0. */
    private String pool() {
        boolean tomcat = random.nextInt(3) == 0;
        String queue = oneOf(tomcat ? "1" : "0", "1", "2", "3", "5", "unbounded");
        String reject = oneOf("abort", "caller-runs", "discard",
                              queue.equals("0") ? "abort" : "discard-oldest");

        return "pool growth=" + (tomcat ? "threads-first " : "queue-first ") + limits()
            + " queue=" + queue + " reject=" + (tomcat ? "abort" : reject)
            + " prestart=" + (tomcat ? "yes" : oneOf("yes", "no", "no"))
            + " core-timeout=" + oneOf("yes", "no", "no");
    }

    private String limits() {
        int core = random.nextInt(5);
        int max = Math.max(1, core + random.nextInt(4));
        return "core=" + core + " max=" + (random.nextInt(12) == 0 ? "unbounded" : max);
    }

    private String otherStep(List<Integer> running) {
        int roll = random.nextInt(10);
        if (roll < 2)
            return "expire";
        if (roll < 3)
            return "resize " + limits();
        if (roll < 6 && !running.isEmpty())
            return "finish " + running.get(random.nextInt(running.size()));
        return "finish " + oneOf("oldest", "newest");
    }

    private String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
