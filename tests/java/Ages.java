import java.util.ArrayList;
import java.util.List;

/** Keeps a little from each of several young collections, so that there are survivors of several ages. */
public class Ages {
    static final List<Object> KEPT = new ArrayList<>();
    static volatile Object garbage;

    public static void main(String[] args) throws InterruptedException {
        for (int round = 0; round < 8; round++) {
            Thread.sleep(round < 7 ? 20 : 1100);
            for (int i = 0; i < (round < 7 ? 20_000 : 30_000); i++) {
                garbage = new byte[1000];
                if (i % 100 == 0) {
                    KEPT.add(garbage);
                }
            }
        }
    }
}
