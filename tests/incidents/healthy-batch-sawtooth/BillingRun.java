import java.util.ArrayList;
import java.util.List;

public class BillingRun {
    private static List<long[]> batch = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        for (int n = 0; n < 1170; n++) {
            if (n % 300 == 0) {
                batch = new ArrayList<>();
            }
            for (int i = 0; i < 32; i++) {
                batch.add(new long[1000]);
            }
            Churn.make(100);
            Thread.sleep(10);
        }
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
