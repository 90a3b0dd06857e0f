import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class SearchFront {
    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            System.err.println("java.lang.OutOfMemoryError in a request");
            Runtime.getRuntime().halt(1);
        });
        ExecutorService workers = Executors.newCachedThreadPool();
        for (int n = 0; ; n++) {
            workers.execute(new Query(n < 450 ? 60 : 60_000));
            Churn.make(100);
            Thread.sleep(20);
        }
    }
}

class Query implements Runnable {
    static volatile float best;
    private final long backendMillis;

    Query(long backendMillis) {
        this.backendMillis = backendMillis;
    }

    @Override
    public void run() {
        float[][] scores = new float[50][];
        for (int shard = 0; shard < scores.length; shard++) {
            scores[shard] = new float[5000];
        }
        try {
            Thread.sleep(backendMillis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        best = scores[0][0];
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
