import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** Holds memory in the ways that its arguments name, prints "ready", and exits when its input ends. */
public class Holders {
    static final int COUNT = 4096;
    static final Map<Integer, Session> SESSIONS = new HashMap<>();
    static final ThreadLocal<List<short[]>> NOTES = ThreadLocal.withInitial(ArrayList::new);
    static final LinkedBlockingQueue<byte[]> BACKLOG = new LinkedBlockingQueue<>();
    static final Object[][] SHORTCUT = new Object[64][COUNT / 64];
    static final List<Object> PINS = new ArrayList<>();
    static final Object[] SURVIVORS = new Object[160_000];
    static Directory directory;
    static Archive archive;
    static Link newest;
    static SoftReference<Object> soft;
    static WeakReference<Object> weak;
    static volatile Object garbage;

    static class Session {
        final Map<String, Object> attributes = new HashMap<>();
    }

    static class Link {
        final Link previous = newest;
    }

    static class Directory {
        final List<Object> byAge = new ArrayList<>();
        final Map<Integer, Object> byId = new HashMap<>();
    }

    static class Archive {
        final Map<Integer, Object> all = new HashMap<>(COUNT);
    }

    static class Slow {
        final char[] body = new char[1016];

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            for (;;) {
                LockSupport.park();
            }
        }
    }

    static native void keepGlobally(Object object);

    public static void main(String[] args) throws Exception {
        for (String way : args) {
            hold(way);
        }
        System.out.println("ready");
        new BufferedReader(new InputStreamReader(System.in)).readLine();
        Runtime.getRuntime().halt(0);
    }

    /** Leaves one object in eight, so that a collector finds it worth moving them. */
    static void thinOut(boolean whenOld) {
        for (int i = 0; i < SURVIVORS.length; i++) {
            SURVIVORS[i] = new float[60];
        }
        if (whenOld) {
            System.gc();
        }
        for (int i = 0; i < SURVIVORS.length; i++) {
            SURVIVORS[i] = i % 8 == 0 ? SURVIVORS[i] : null;
        }
        System.gc();
    }

    /** Each way holds about 8 MB, in arrays of a type of its own. */
    static void hold(String way) throws Exception {
        CountDownLatch held = new CountDownLatch(1);
        switch (way) {
            case "static":
                for (int i = 0; i < COUNT; i++) {
                    SESSIONS.put(i, new Session());
                    SESSIONS.get(i).attributes.put("cart", new long[254]);
                }
                return;
            case "thread-local":
                start("noter", () -> {
                    for (int i = 0; i < COUNT; i++) {
                        NOTES.get().add(new short[1016]);
                    }
                    rest(held);
                });
                break;
            case "local":
                start("keeper", () -> keepInLocal(held));
                break;
            case "virtual":
                Runnable body = () -> keepInLocal(held);
                PINS.add(Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, body));
                held.await();
                Thread.sleep(200);
                System.gc();
                break;
            case "jni":
                System.loadLibrary("leaky");
                keepGlobally(new double[COUNT][254]);
                return;
            case "sparse":
            case "sparse-old":
                thinOut(way.equals("sparse-old"));
                return;
            case "references":
                soft = new SoftReference<>(new boolean[COUNT][2032]);
                weak = new WeakReference<>(new boolean[COUNT / 2][2032]);
                return;
            case "finalizers":
                for (int i = 0; i < COUNT; i++) {
                    garbage = new Slow();
                }
                System.gc();
                Thread.sleep(500);
                return;
            case "chain":
                for (int i = 0; i < 1_000_000; i++) {
                    newest = new Link();
                }
                return;
            case "two-fields":
                directory = new Directory();
                for (int i = 0; i < COUNT; i++) {
                    directory.byAge.add(new float[508]);
                    directory.byId.put(i, directory.byAge.get(i));
                }
                return;
            case "shortcut":
                archive = new Archive();
                for (int i = 0; i < COUNT; i++) {
                    archive.all.put(i, new float[508]);
                    SHORTCUT[i % 64][i / 64] = i % 5 == 0 ? null : archive.all.get(i);
                }
                return;
            case "queue":
                for (int i = 0; i < 400_000; i++) {
                    BACKLOG.add(new byte[64]);
                }
                start("consumer", Holders::turnQueue);
                return;
            default:
                throw new IllegalArgumentException(way);
        }
        held.await();
    }

    static void keepInLocal(CountDownLatch held) {
        List<int[]> rows = new ArrayList<>();
        for (int i = 0; i < COUNT; i++) {
            rows.add(new int[508]);
        }
        rest(held);
        garbage = rows;
    }

    static void turnQueue() {
        for (;;) {
            BACKLOG.poll();
            BACKLOG.add(new byte[64]);
            for (int i = 0; i < 50; i++) {
                garbage = new char[100];
            }
        }
    }

    static void rest(CountDownLatch held) {
        held.countDown();
        while (garbage != held) {
            LockSupport.park();
        }
    }

    static void start(String name, Runnable body) {
        new Thread(body, name).start();
    }
}
