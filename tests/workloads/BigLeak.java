import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Loads a harmless catalogue into a quarter of the heap, then leaks until the heap is full or a line is typed.
 * Usage: BigLeak SECONDS, the least time that the leak takes.
 */
public class BigLeak {
    private static final int ENTRY_BYTES = 520;
    private static final Map<String, byte[]> CATALOGUE = new HashMap<>();
    private static final Map<String, byte[]> RECEIPTS = new HashMap<>();
    private static final SplittableRandom RANDOM = new SplittableRandom(1);
    private static volatile boolean isStopped;
    private static byte[] reserve = new byte[8 << 20];

    public static void main(String[] args) throws InterruptedException {
        Thread listener = new Thread(BigLeak::listen);
        listener.start();
        long entries = Runtime.getRuntime().maxMemory() / ENTRY_BYTES;
        while (CATALOGUE.size() < entries / 4) {
            add(CATALOGUE);
        }
        double entriesPerNano = entries * 0.75 / (Double.parseDouble(args[0]) * 1e9);
        try {
            for (long began = System.nanoTime(); !isStopped; add(RECEIPTS)) {
                while (RECEIPTS.size() % 1024 == 0 && RECEIPTS.size() > entriesPerNano * (System.nanoTime() - began)) {
                    Thread.sleep(1);
                }
            }
        } catch (OutOfMemoryError e) {
            reserve = null;
        }
        listener.join();
    }

    private static void add(Map<String, byte[]> map) {
        map.put(Long.toHexString(RANDOM.nextLong()), new byte[300 + RANDOM.nextInt(200)]);
    }

    private static void listen() {
        try {
            while (System.in.read() >= 0) {
                isStopped = true;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
