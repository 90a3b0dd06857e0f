public class ScanService {
    public static void main(String[] args) throws Exception {
        while (true) {
            for (int i = 0; i < 6; i++) {
                Scanner.scan();
            }
            Churn.make(200);
            Thread.sleep(10);
        }
    }
}

class Scanner {
    static volatile Scan latest;

    static void scan() {
        latest = new Scan(new short[10_000]);
    }
}

class Scan {
    final short[] pixels;

    Scan(short[] pixels) {
        this.pixels = pixels;
    }

    @Override
    protected void finalize() throws InterruptedException {
        Thread.sleep(20); // tells the device to let go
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
