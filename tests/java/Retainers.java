import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A heap whose retained sizes are known. Each line of input is "grow", a kind of queue, or a file to dump the heap to. */
public class Retainers {
    static final class Shop {
        final String name;
        final Map<String, Session> sessions = new HashMap<>();

        Shop(String name) {
            this.name = name;
        }
    }

    static final class Session {
        final byte[] cart = new byte[1000];
        final List<Object> notes = new ArrayList<>();
        final String locale = new String(new char[] {'d', 'e'});
        Coupon coupon;
    }

    static final class Coupon {}

    /** Is loaded again by a loader of its own, which only this instance keeps. */
    public static final class Plugin {
        static final long[] TABLE = new long[1 << 18];
    }

    static final List<Shop> SHOPS = new ArrayList<>();
    static final LinkedList<Coupon> ISSUED = new LinkedList<>();
    static final List<Object> ROOMY = new ArrayList<>(100_000);
    static final ThreadLocal<int[]> SCRATCH = new ThreadLocal<>();
    static final List<ByteBuffer> BUFFERS = new ArrayList<>();
    static Object plugin;
    static Queue<byte[]> backlog;

    static void addSessions(Shop shop, int count) {
        for (int i = 0; i < count; i++) {
            Session session = new Session();
            shop.sessions.put((i % 4 == 0 ? "guest-" : "SECRET:") + shop.sessions.size(), session);
            if (i < 10) {
                ISSUED.add(session.coupon = new Coupon());
            }
        }
    }

    static void fill() throws Exception {
        SHOPS.add(new Shop(new StringBuilder("/Z\u00fcrich \ud83d\udce6").append("</script>\u001b[2J").toString()));
        SHOPS.add(new Shop("/small"));
        addSessions(SHOPS.get(0), 8000);
        addSessions(SHOPS.get(1), 2000);
        ROOMY.add(SHOPS.toString().length());
        SCRATCH.set(new int[1 << 18]);
        URL[] classPath = {Retainers.class.getProtectionDomain().getCodeSource().getLocation()};
        plugin = new URLClassLoader(classPath, null).loadClass("Retainers$Plugin").getConstructor().newInstance();
    }

    static void fillBacklog(boolean isLinked) {
        backlog = isLinked ? new LinkedBlockingQueue<>(9000) : new ArrayBlockingQueue<>(9000);
        while (backlog.size() < 3000) {
            backlog.add(new byte[16_000]);
        }
        for (int i = 0; i < 6; i++) {
            ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 20);
            BUFFERS.add(buffer);
            BUFFERS.add(buffer.slice());
        }
    }

    public static void main(String[] arguments) throws Exception {
        Thread.currentThread().setName("main for SECRET");
        fill();
        System.gc();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null; System.out.println("done " + line)) {
            if (line.equals("grow")) {
                addSessions(SHOPS.get(1), 3000);
            } else if (line.endsWith(" queue")) {
                fillBacklog(line.startsWith("linked"));
            } else {
                ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(line, true);
            }
        }
    }
}
