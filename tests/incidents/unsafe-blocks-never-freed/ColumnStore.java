import java.lang.reflect.Field;
import sun.misc.Unsafe;

public class ColumnStore {
    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        // The bound keeps the program harmless when nothing enforces its memory limit.
        for (int n = 0; n < 1500; n++) {
            for (int i = 0; i < 10; i++) {
                new OffHeapPage(unsafe, 40_000);
            }
            Churn.make(100);
            Thread.sleep(10);
        }
    }
}

class OffHeapPage {
    final long address;

    OffHeapPage(Unsafe unsafe, int bytes) {
        address = unsafe.allocateMemory(bytes);
        unsafe.setMemory(address, bytes, (byte) 1);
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
