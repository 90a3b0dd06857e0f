import java.util.ArrayList;
import java.util.List;

public class Storefront {
    private static final List<long[]> CATALOGUE = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        for (int n = 0; ; n++) {
            if (CATALOGUE.size() < 600) {
                CATALOGUE.add(new long[2000]);
            }
            for (int i = 0; i < 8; i++) {
                Filters.pass((n * 8 + i) % 40);
            }
            Churn.make(100);
            Thread.sleep(10);
        }
    }
}

class Filters {
    static void pass(int remaining) {
        if (remaining > 0) {
            pass(remaining - 1);
        } else {
            UndoLog.remember();
        }
    }
}

class UndoLog {
    private static final List<char[]> STEPS = new ArrayList<>();

    static void remember() {
        STEPS.add(new char[8000]);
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
