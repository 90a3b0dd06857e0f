import java.util.Arrays;

/** Repeats one round of identical work for -Dseconds, and prints the median time of a round in the second half. */
final class Rounds {
    private Rounds() { }

    static void run(Runnable round) {
        long length = Long.getLong("seconds", 6) * 1_000_000_000L;
        long[] took = new long[100_000];
        int count = 0;
        for (long start = System.nanoTime(), now = start; now - start < length || count == 0; ) {
            long began = now;
            round.run();
            now = System.nanoTime();
            if (began - start > length / 2 && count < took.length) {
                took[count++] = now - began;
            }
        }
        Arrays.sort(took, 0, count);
        System.out.println("round_ns=" + took[count / 2]);
    }
}
