import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Runs out of memory, within seconds, in the way that its argument names. */
public class Failures {
    static final List<Object> KEPT = new ArrayList<>(20_000);
    static volatile Object garbage;

    static native void decodeFrame(int bytes);

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "heap":
                fillHeap();
                break;
            case "oversized":
                garbage = new long[100_000_000];
                break;
            case "oversized-then-heap":
                try {
                    garbage = new long[100_000_000];
                } catch (OutOfMemoryError survived) {
                    Thread.sleep(1100);
                }
                fillHeap();
                break;
            case "array-limit":
                garbage = new int[Integer.MAX_VALUE];
                break;
            case "oversized-direct":
                garbage = ByteBuffer.allocateDirect(1 << 30);
                break;
            case "many-threads":
                failTogether();
                break;
            case "sentinel":
                garbage = new OutOfMemoryError("kept for later");
                break;
            case "overflow":
                for (int i = 0; i < 25; i++) {
                    try {
                        enter();
                    } catch (StackOverflowError expected) {
                        garbage = expected;
                    }
                }
                break;
            default:
                for (int step = 0; ; step++) {
                    grow(args[0], step);
                    Thread.sleep(4);
                }
        }
    }

    static void grow(String area, int step) throws IOException {
        switch (area) {
            case "direct":
                reserveBuffer();
                break;
            case "classes":
                // A loader takes several times as much metaspace on JDK 8 and 11. The agent needs a second to see it grow.
                for (int i = 0; i < (System.getProperty("java.specification.version").matches("1.8|11") ? 10 : 30); i++) {
                    KEPT.add(new Definer().define("Made" + (60 * step + i)));
                }
                break;
            case "threads":
                if (step % 4 == 0 && step < 4000) {
                    startWorker(step);
                }
                break;
            case "native":
                if (step == 50) {
                    System.loadLibrary("leaky");
                }
                if (step >= 50 && step < 4000) {
                    decodeFrame(200_000);
                }
                break;
            default:
                throw new IllegalArgumentException(area);
        }
    }

    static void fillHeap() {
        for (;;) {
            KEPT.add(new double[4000]);
        }
    }

    static void failTogether() throws InterruptedException {
        Thread[] threads = new Thread[8];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                for (int failed = 0; failed < 5; ) {
                    try {
                        garbage = new int[Integer.MAX_VALUE];
                    } catch (OutOfMemoryError expected) {
                        failed++;
                    }
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void reserveBuffer() {
        KEPT.add(ByteBuffer.allocateDirect(64 * 1024));
    }

    static void startWorker(int number) {
        Thread worker = new Thread(() -> {
            for (;;) {
                LockSupport.park();
            }
        }, "idler-" + number);
        worker.setDaemon(true);
        worker.start();
    }

    static void enter() {
        ping(0);
    }

    static int ping(int depth) {
        return pong(depth + 1) + 1;
    }

    static int pong(int depth) {
        return ping(depth + 1) + 1;
    }

    static class Definer extends ClassLoader {
        Class<?> define(String name) throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            out.writeLong(0xCAFEBABE00000034L);
            out.writeShort(5);
            int constant = 1;
            for (String className : new String[] {name, "java/lang/Object"}) {
                out.writeByte(1);
                out.writeUTF(className);
                out.writeByte(7);
                out.writeShort(constant);
                constant += 2;
            }
            out.write(new byte[] {0, 0x21, 0, 2, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0});
            return defineClass(name, bytes.toByteArray(), 0, bytes.size());
        }
    }
}
