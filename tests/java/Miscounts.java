import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Programs on which the JVM's samples mislead, unless they are corrected. */
public class Miscounts {
    static final class Tiny {}

    static final List<Object> SMALL = Collections.synchronizedList(new ArrayList<>(1000));
    static final List<Object> LARGE = new ArrayList<>();
    static volatile Object garbage;

    public static void main(String[] args) throws Exception {
        if (args[0].equals("idle")) {
            wakeIdleThreads();
        } else {
            moveHumongousObjects();
        }
    }

    /** Each thread's first object after a collection is a small one that is kept. */
    static void wakeIdleThreads() throws InterruptedException {
        Semaphore ready = new Semaphore(0);
        Semaphore go = new Semaphore(0);
        Thread[] threads = new Thread[200];
        garbage = new Tiny();
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                garbage = new byte[64];
                ready.release();
                go.acquireUninterruptibly();
                SMALL.add(new Tiny());
            });
            threads[i].start();
        }
        ready.acquire(threads.length);
        Thread.sleep(500);
        System.gc();
        go.release(threads.length);
        for (Thread thread : threads) {
            thread.join();
        }
        System.gc();
    }

    /** The hole that the first array leaves makes G1's last collection slide all the others down. */
    static void moveHumongousObjects() throws InterruptedException {
        garbage = new byte[2 << 20];
        for (int i = 0; i < 15; i++) {
            loadModel();
        }
        garbage = null;
        for (; ; Thread.sleep(120)) {
            keepUpload();
        }
    }

    static void loadModel() {
        SMALL.add(new long[110_000]);
    }

    static void keepUpload() {
        LARGE.add(new byte[4 << 20]);
    }
}
