import java.nio.ByteBuffer;

public class BlobReader {
    public static void main(String[] args) throws Exception {
        for (int n = 0; ; n++) {
            Blobs.read(n < 400 ? 100_000 : 700_000_000);
            Churn.make(100);
            Thread.sleep(10);
        }
    }
}

class Blobs {
    static int read(int fileBytes) {
        return ByteBuffer.allocateDirect(fileBytes).get(0);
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
