import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** A service in a 128 MB heap whose story lasts as long as it is told. Usage: SlowService STORY SECONDS */
public class SlowService {
    private static final int ENTRY_BYTES = 2000;
    private static final int ENTRIES_PER_MB = 500;
    private static final Cache<Long, byte[]> PRICES = Caffeine.newBuilder().maximumSize(90 * ENTRIES_PER_MB).build();
    private static final Queue<byte[]> SESSIONS = new ArrayDeque<>();
    private static final Map<Long, byte[]> RECEIPTS = new HashMap<>();
    private static List<byte[]> rows = new ArrayList<>();
    private static volatile Object response;
    private static long serial;

    public static void main(String[] arguments) throws InterruptedException {
        String story = arguments[0];
        double seconds = Double.parseDouble(arguments[1]);
        long began = System.nanoTime();
        for (double part = 0; part < 1; part = (System.nanoTime() - began) / 1e9 / seconds) {
            if (story.equals("cache")) {
                while (serial < 140 * part * ENTRIES_PER_MB) {
                    PRICES.put(serial++, new byte[ENTRY_BYTES]);
                }
            } else {
                keepSessions(20 + 8 * Math.sin(part * 12 * Math.PI));
            }
            if (story.equals("job")) {
                runJob(part * 6 % 1);
            }
            while (story.equals("leak") && RECEIPTS.size() < 130 * part * ENTRIES_PER_MB) {
                RECEIPTS.put(serial++, new byte[ENTRY_BYTES]);
            }
            for (int i = 0; i < 30; i++) {
                response = new byte[4000];
            }
            Thread.sleep(100);
        }
    }

    private static void keepSessions(double megabytes) {
        SESSIONS.poll();
        while (SESSIONS.size() < megabytes * ENTRIES_PER_MB) {
            SESSIONS.add(new byte[ENTRY_BYTES]);
        }
        while (SESSIONS.size() > megabytes * ENTRIES_PER_MB + 1) {
            SESSIONS.poll();
        }
    }

    private static void runJob(double phase) {
        if (phase > 0.5) {
            rows = new ArrayList<>();
        }
        while (phase <= 0.5 && rows.size() < 140 * phase * ENTRIES_PER_MB) {
            rows.add(new byte[ENTRY_BYTES]);
        }
    }
}
