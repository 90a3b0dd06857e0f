import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

public class Exchange {
    private static final List<int[]> INSTRUMENTS = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 250_000; i++) {
            INSTRUMENTS.add(new int[1000]);
        }
        for (long order = 0; ; ) {
            for (int i = 0; i < 1200; i++) {
                OrderHistory.record(order++);
            }
            Churn.make(200);
            Thread.sleep(10);
        }
    }
}

class OrderHistory {
    private static final Map<Long, Fill> FILLS = new ConcurrentHashMap<>();

    static void record(long order) {
        FILLS.put(order, new Fill(new long[120]));
    }
}

class Fill {
    final long[] legs;

    Fill(long[] legs) {
        this.legs = legs;
    }
}

class Churn {
    static volatile byte[] last;

    static void make(int blocks) {
        for (int i = 0; i < blocks; i++) {
            last = new byte[4096];
        }
    }
}
