import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Takes the JVM to one extreme for each line of its input, and then prints "done" and the line.
 *
 * <pre>
 * breathe      fills the heap to the last byte, empties it, and prints "shrank" if it has
 * park COUNT   starts that many virtual threads, and waits until all have parked
 * release      waits until they have all ended
 * loader       calls malloc under the loader's lock, while another thread calls it outside
 * fork         calls malloc in a child that was forked while the loader's lock was held
 * c            does nothing: between its commands it is calm already
 * </pre>
 */
public class Extremes {
    static volatile boolean released;
    static Thread[] parked;
    static Object[] chain;
    static volatile Object garbage;

    static native void mallocUnderLoaderLock();

    static native void mallocInForkedChild();

    public static void main(String[] args) throws Exception {
        System.loadLibrary("awkward");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null; System.out.println("done " + line)) {
            String[] words = line.split(" ");
            switch (words[0]) {
                case "breathe":
                    breathe();
                    break;
                case "park":
                    park(Integer.parseInt(words[1]));
                    break;
                case "release":
                    release();
                    break;
                case "loader":
                    mallocUnderLoaderLock();
                    break;
                case "fork":
                    mallocInForkedChild();
                    break;
                case "c":
                    break;
                default:
                    throw new IllegalArgumentException(line);
            }
        }
    }

    static void breathe() {
        try {
            for (int i = 1; ; i++) {
                chain = new Object[] {chain, new byte[i % 2000 == 0 ? 700_000 : 2000]};
            }
        } catch (OutOfMemoryError full) {
            chain = null;
        }
        long before = Runtime.getRuntime().totalMemory();
        System.gc();
        if (Runtime.getRuntime().totalMemory() < before) {
            System.out.println("shrank");
        }
    }

    static void park(int count) throws Exception {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        CountDownLatch arrived = new CountDownLatch(count);
        Runnable visit = () -> {
            byte[] own = new byte[100];
            arrived.countDown();
            while (!released) {
                LockSupport.park();
            }
            garbage = own.clone();
        };
        parked = new Thread[count];
        for (int i = 0; i < count; i++) {
            parked[i] = (Thread) start.invoke(null, visit);
        }
        arrived.await();
    }

    static void release() throws InterruptedException {
        released = true;
        for (Thread thread : parked) {
            LockSupport.unpark(thread);
        }
        for (Thread thread : parked) {
            thread.join();
        }
    }
}
