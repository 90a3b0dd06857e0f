import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;

/** Holds about 1 GB in 20 million objects at -Dscale=1, prints "ready", and exits when its input ends. */
public class BigHeap {
    static final class Session { long id; int hits; byte[] payload; Tenant tenant; }
    static final class Tenant { String name; }
    static final class Order { long id; long[] prices; }
    static final class Event { long t; int kind; }
    static final class Cache { static final HashMap<String, Session> MAP = new HashMap<>(); }
    static final class Audit { static final LinkedList<Event> LOG = new LinkedList<>(); }
    static final class Index { static final TreeMap<Long, Integer> TREE = new TreeMap<>(); static byte[][] BLOBS; }
    static final ThreadLocal<ArrayList<int[]>> TL = new ThreadLocal<>();
    static SoftReference<short[]> SOFT;
    static volatile Object sink;
    static int n;

    static void add(int i, Random r, Tenant[] ts) {
        Session s = new Session(); s.id = i; s.payload = new byte[32 + r.nextInt(160)]; s.tenant = ts[i % ts.length];
        Cache.MAP.put(Long.toHexString(r.nextLong()), s);
    }
    public static void main(String[] a) throws Exception {
        final double k = Double.parseDouble(System.getProperty("scale", "1"));
        Random r = new Random(1);
        Tenant[] ts = new Tenant[100];
        for (int i = 0; i < 100; i++) { ts[i] = new Tenant(); ts[i].name = "t" + i; }
        n = (int) (3000000 * k);
        for (int i = 0; i < n; i++) add(i, r, ts);
        for (int i = 0; i < Integer.getInteger("links", 1000000) * k; i++) { Event e = new Event(); e.t = i; Audit.LOG.add(e); }
        for (int i = 0; i < 400000 * k; i++) Index.TREE.put(1000L + i, 1000 + i);
        Index.BLOBS = new byte[4][]; for (int i = 0; i < 4; i++) Index.BLOBS[i] = new byte[(int) (8000000 * k)];
        SOFT = new SoftReference<>(new short[(int) (6000000 * k)]);
        final CountDownLatch up = new CountDownLatch(1);
        Thread w = new Thread(() -> {   // held only by a stack frame, and by a ThreadLocal
            ArrayList<Order> local = new ArrayList<>();
            for (int i = 0; i < 900000 * k; i++) { Order o = new Order(); o.prices = new long[8]; local.add(o); }
            TL.set(new ArrayList<int[]>()); for (int i = 0; i < 30000 * k; i++) TL.get().add(new int[250]);
            up.countDown();
            try { Thread.sleep(Long.MAX_VALUE); } catch (InterruptedException e) { }
            sink = local;
        }, "worker"); w.setDaemon(true); w.start(); up.await();
        System.gc();
        System.out.println("ready");
        System.in.read();
    }
}
