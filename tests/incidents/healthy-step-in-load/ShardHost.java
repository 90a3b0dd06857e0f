import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

public class ShardHost {
    private static final List<int[]> PAGES = new ArrayList<>();
    private static final ByteBuffer[] REPLIES = new ByteBuffer[40];

    public static void main(String[] args) throws Exception {
        for (int n = 0; n < 950; n++) {
            for (int page = 0; (n == 0 || n == 400) && page < 18_000; page++) {
                PAGES.add(new int[1000]);
            }
            REPLIES[n % REPLIES.length] = ByteBuffer.allocateDirect(128 * 1024);
            Churn.make(20);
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
