import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;
import java.util.zip.Deflater;

/**
 * Does at once all that makes HotSpot move, free or patch what the agent reads, until its input ends. Its arguments
 * are how many idle threads to keep, and then the exit status.
 */
public class Torture {
    static final Map<Integer, Object> BALLAST = new HashMap<>();
    static volatile Instrumentation instrumentation;
    static volatile Object garbage;
    static volatile IntSupplier shape = () -> 1;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static class Plugin implements Callable<Object> {
        static final List<Object> OWN = new ArrayList<>();

        @Override
        public Object call() {
            for (int i = 0; i < 3000; i++) {
                step(i);
            }
            return OWN;
        }

        void step(int i) {
            OWN.add(new byte[200 + (i & 63)]);
            if (OWN.size() > 50) {
                OWN.clear();
            }
        }
    }

    static class Isolator extends ClassLoader {
        Isolator() {
            super(null);
        }

        Class<?> define(byte[] code) {
            return defineClass(null, code, 0, code.length);
        }
    }

    interface Chore {
        void run(int round) throws Exception;
    }

    public static void main(String[] args) throws Exception {
        byte[] code = read("Torture$Plugin.class");
        CountDownLatch never = new CountDownLatch(1);
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            repeat("idle-" + i, round -> never.await());
        }
        repeat("storm", round -> storm(round % 40));
        repeat("loaders", round -> {
            garbage = ((Callable<?>) new Isolator().define(code).getConstructor().newInstance()).call();
            Thread.sleep(2);
        });
        repeat("breather", Torture::breathe);
        repeat("oddments", round -> oddments(round, code));
        System.out.println("ready");
        while (System.in.read() >= 0) { }
        System.exit(Integer.parseInt(args[1]));
    }

    /** The call site's one class keeps changing, which deoptimises frames that are on the stack. */
    static int storm(int depth) {
        if (depth > 0) {
            return storm(depth - 1) + shape.getAsInt();
        }
        for (int i = 0; i < 200; i++) {
            garbage = new long[i];
        }
        return 0;
    }

    /** Fills much of the heap, so that evacuation fails, and empties it, so that the heap shrinks. */
    static void breathe(int round) throws InterruptedException {
        for (int i = 0; i < 200_000; i++) {
            BALLAST.put(i, new int[i % 10_000 == 0 ? 200_000 : 60]);
        }
        Thread.sleep(300);
        BALLAST.clear();
        System.gc();
        Thread.sleep(100);
    }

    static void oddments(int round, byte[] code) throws Exception {
        shape = round % 3 == 0 ? () -> round : round % 3 == 1 ? () -> -round : code.clone()::hashCode;
        garbage = ByteBuffer.allocateDirect(100_000);
        new Deflater().end();
        Runnable yielding = () -> {
            storm(10);
            Thread.yield();
            storm(5);
        };
        new Thread(yielding).start();
        try {
            for (int i = 0; i < 100; i++) {
                Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, yielding);
            }
        } catch (NoSuchMethodException beforeVirtualThreads) {
            garbage = beforeVirtualThreads;
        }
        if (instrumentation != null && round % 10 == 0) {
            instrumentation.redefineClasses(new ClassDefinition(Torture.class, read("Torture.class")));
        }
        try {
            garbage = round % 20 == 0 ? storm(Integer.MAX_VALUE) : round % 20 == 10 ? new int[Integer.MAX_VALUE] : null;
        } catch (StackOverflowError | OutOfMemoryError expected) {
            garbage = expected;
        }
        Thread.sleep(40);
    }

    static void repeat(String name, Chore chore) {
        new Thread(null, () -> {
            for (int round = 0; ; round++) {
                try {
                    chore.run(round);
                } catch (OutOfMemoryError tooSlowToCollect) {
                    garbage = null;
                } catch (Exception unexpected) {
                    unexpected.printStackTrace();
                    Runtime.getRuntime().halt(99);
                }
            }
        }, name, 256 * 1024).start();
    }

    static byte[] read(String name) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = Torture.class.getResourceAsStream(name)) {
            for (int b; (b = in.read()) >= 0; ) {
                bytes.write(b);
            }
        }
        return bytes.toByteArray();
    }
}
