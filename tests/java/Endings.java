import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** Ends in the way that its argument names. */
public class Endings {
    static final List<Object> KEPT = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        Thread.sleep(1500);
        switch (args[0]) {
            case "fault":
                Class<?> unsafe = Class.forName("sun.misc.Unsafe");
                Field instance = unsafe.getDeclaredField("theUnsafe");
                instance.setAccessible(true);
                unsafe.getMethod("putAddress", long.class, long.class).invoke(instance.get(null), 0L, 0L);
                break;
            case "deflaters":
                for (; ; Thread.sleep(2)) {
                    KEPT.add(new Deflater());
                }
            case "survivor":
                exhaustDirectMemory();
                leak(80_000);
                break;
            case "idle":
                System.out.println("ready");
                Thread.sleep(Long.MAX_VALUE);
                break;
            default:
                leak(Integer.parseInt(args[0]));
        }
    }

    static void exhaustDirectMemory() {
        try {
            for (List<ByteBuffer> buffers = new ArrayList<>(); ; ) {
                buffers.add(ByteBuffer.allocateDirect(1 << 20));
            }
        } catch (OutOfMemoryError survived) {
            System.out.println("survived");
        }
    }

    static void leak(int bytes) throws InterruptedException {
        for (; ; Thread.sleep(10)) {
            KEPT.add(new byte[bytes]);
        }
    }
}
