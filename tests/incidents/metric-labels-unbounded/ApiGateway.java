import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

public class ApiGateway {
    private static final Deque<byte[]> IN_FLIGHT = new ArrayDeque<>();

    public static void main(String[] args) throws Exception {
        for (long n = 0; ; n++) {
            Meters.timer("http.requests{user=" + n + "}").counts[0]++;
            IN_FLIGHT.addLast(new byte[16_000]);
            double wave = 400 - 350 * Math.cos(n / 300.0);
            while (IN_FLIGHT.size() > wave) {
                IN_FLIGHT.removeFirst();
            }
            Churn.make(50);
            Thread.sleep(10);
        }
    }
}

class Meters {
    private static final Map<String, Histogram> BY_NAME = new HashMap<>();

    static Histogram timer(String name) {
        return BY_NAME.computeIfAbsent(name, key -> new Histogram());
    }
}

class Histogram {
    final long[] counts = new long[360];
}

class Churn {
    static volatile byte[] last;

    static void make(int blocks) {
        for (int i = 0; i < blocks; i++) {
            last = new byte[4096];
        }
    }
}
