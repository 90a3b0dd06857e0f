import com.codahale.metrics.MetricRegistry;
import java.util.concurrent.TimeUnit;

public class Gateway {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final MetricRegistry METRICS = new MetricRegistry();

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < 60_000; i++) {
            for (int request = 0; request < 10; request++) {
                METRICS.timer("GET /customers/" + (IS_CURED ? i % 20_000 : i)).update(request, TimeUnit.MILLISECONDS);
            }
            Thread.sleep(Math.max(0, 24_000L * i / 60_000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
