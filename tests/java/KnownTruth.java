import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Allocates amounts that are known exactly. The first argument names the scene. */
public class KnownTruth {
    static final int MB = 1 << 20;
    static final List<Object> KEPT = new ArrayList<>();
    static volatile Object garbage;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "mixed":
                for (int mb = 0; mb < 48; mb++) {
                    keepSmall();
                    keepLarge();
                    dropSmall();
                    dropLarge();
                }
                break;
            case "two-leaks":
                for (int i = 0; i < 600 * 1024; i++) {
                    keepFirst();
                }
                for (int i = 0; i < 800 * 1024; i++) {
                    keepSecond();
                }
                break;
            case "release":
                release();
                break;
            case "humongous":
                for (int i = 0; i < 300; i++) {
                    garbage = new byte[3 * MB];
                    Thread.sleep(1);
                }
                System.out.println("full=" + collections("Old"));
                break;
            default:
                throw new IllegalArgumentException(args[0]);
        }
        garbage = null;
        for (int i = 0; i < 3; i++) {
            System.gc();
            Thread.sleep(50);
        }
    }

    /** Each array is 1 KB or 128 KB with its header, to within 8 bytes. */
    static void keepSmall() {
        for (int i = 0; i < 1024; i++) {
            KEPT.add(new byte[1008]);
        }
    }

    static void keepLarge() {
        for (int i = 0; i < 8; i++) {
            KEPT.add(new long[16382]);
        }
    }

    static void dropSmall() {
        for (int i = 0; i < 4 * 1024; i++) {
            garbage = new int[252];
        }
    }

    static void dropLarge() {
        for (int i = 0; i < 4 * 8; i++) {
            garbage = new char[65528];
        }
    }

    static void keepFirst() {
        KEPT.add(new byte[1008]);
    }

    static void keepSecond() {
        KEPT.add(new byte[1008]);
    }

    /** Old objects, each of them sampled, must die in concurrent cycles while the agent is watching them. */
    static void release() throws InterruptedException {
        List<WeakReference<Object>> watched = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            KEPT.add(new byte[100 * 1024]);
            watched.add(new WeakReference<>(KEPT.get(i)));
        }
        for (int i = 0; i < 16; i++) {
            System.gc();
        }
        KEPT.clear();
        for (int i = 0; i < 4; i++) {
            System.gc();
            Thread.sleep(100);
        }
        System.out.println("alive=" + watched.stream().filter(reference -> reference.get() != null).count());
    }

    static long collections(String kind) {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().filter(bean -> bean.getName().contains(kind))
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }
}
