import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;

/**
 * Repeats one round of identical work for -Dseconds, and prints the median time of a round in the second half.
 * Between rounds it leaks, evenly, -Dleak percent of the heap.
 *
 * With -Dpaired=jvmti or -Dpaired=jfr it then goes on for -Dpairing seconds, with the tool on, off, off and on again in
 * short phases, and prints the throughput lost while it is on. One JVM thus runs the same compiled code on both sides.
 */
final class Rounds {
    private static final long PHASE_NS = 25_000_000;

    private static final List<byte[]> LEAKED = new ArrayList<>();

    /** The requests of the second half, by their time in microseconds. */
    private static final int[] LATENCIES = new int[Boolean.getBoolean("latency") ? 1_000_000 : 0];
    private static boolean isWarm;

    private Rounds() { }

    /** In the stopwatch agent. */
    private static native void sample(boolean on);

    static void run(Runnable round) {
        long length = Long.getLong("seconds", 6) * 1_000_000_000L;
        List<Double> took = new ArrayList<>();
        for (long start = System.nanoTime(); System.nanoTime() - start < length || took.isEmpty(); ) {
            isWarm = System.nanoTime() - start > length / 2;
            double nanos = time(round, 1);
            if (isWarm) {
                took.add(nanos);
            }
            leak(Math.min((System.nanoTime() - start) / (double) length, 1));
        }
        Collections.sort(took);
        long roundNanos = took.get(took.size() / 2).longValue();
        System.out.println("round_ns=" + roundNanos);
        System.out.println("leaked_bytes=" + LEAKED.size() * 1024L);
        printLatencies();
        String tool = System.getProperty("paired");
        if (tool != null) {
            pair(round, 1 + PHASE_NS / roundNanos, tool.equals("jfr") ? recorderSwitch() : Rounds::sample);
        }
    }

    static void noteRequest(long beganNanos) {
        if (isWarm && LATENCIES.length > 0) {
            LATENCIES[(int) Math.min((System.nanoTime() - beganNanos) / 1000, LATENCIES.length - 1)]++;
        }
    }

    private static void printLatencies() {
        long all = Arrays.stream(LATENCIES).asLongStream().sum();
        for (int millionths : all > 0 ? new int[] {990_000, 999_000, 1_000_000} : new int[0]) {
            int micros = -1;
            for (long seen = 0; seen * 1_000_000 < all * millionths; ) {
                seen += LATENCIES[++micros];
            }
            System.out.println("latency_" + millionths + "_us=" + micros);
        }
    }

    private static void leak(double progress) {
        while (LEAKED.size() * 1024L < progress * Runtime.getRuntime().maxMemory() * Integer.getInteger("leak", 0) / 100) {
            LEAKED.add(new byte[1008]);
        }
    }

    private static double time(Runnable round, long count) {
        long began = System.nanoTime();
        for (long i = 0; i < count; i++) {
            round.run();
        }
        return System.nanoTime() - began;
    }

    private static Consumer<Boolean> recorderSwitch() {
        Recording recording = FlightRecorder.getFlightRecorder().getRecordings().get(0);
        Map<String, String> settings = recording.getSettings();
        return on -> recording.setSettings(on ? settings : Map.of());
    }

    private static void pair(Runnable round, long perPhase, Consumer<Boolean> tool) {
        List<Double> losses = new ArrayList<>();
        long length = Long.getLong("pairing") * 1_000_000_000L;
        for (long start = System.nanoTime(); System.nanoTime() - start < length || losses.size() < 8; ) {
            boolean first = losses.size() % 2 == 0;
            double[] nanos = new double[2];
            for (boolean on : new boolean[] {first, !first, !first, first}) {
                tool.accept(on);
                nanos[on ? 1 : 0] += time(round, perPhase);
            }
            losses.add(Math.log(nanos[1] / nanos[0]));
        }
        printMiddleHalf(losses);
    }

    /** Its mean, and Tukey and McLaughlin's standard error for that. Pauses and the machine's stalls fall outside it. */
    private static void printMiddleHalf(List<Double> losses) {
        Collections.sort(losses);
        List<Double> middle = losses.subList(losses.size() / 4, losses.size() - losses.size() / 4);
        double mean = middle.stream().mapToDouble(loss -> loss).average().orElseThrow();
        double squares = 0;
        for (double loss : losses) {
            squares += Math.pow(Math.min(Math.max(loss, middle.get(0)), middle.get(middle.size() - 1)) - mean, 2);
        }
        System.out.println("lost_ppm=" + Math.round(-1e6 * Math.expm1(-mean)));
        System.out.println("error_ppm=" + Math.round(1e6 * Math.sqrt(squares) / middle.size()));
    }
}
