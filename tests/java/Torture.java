import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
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
 * Does at once all that makes HotSpot move, free or patch what the agent reads. Its arguments are how many idle threads
 * to keep, and then the exit status. It exits when its input ends, halts at an "h", and returns from main at an "r".
 * A "c" calms it for good. It prints "unloaded" and "redefined" as classes are, and
 * "refused" after each oversized array.
 */
public class Torture {
    static final Map<Integer, Object> BALLAST = new HashMap<>();
    static final ReferenceQueue<Object> UNLOADED = new ReferenceQueue<>();
    static volatile Instrumentation instrumentation;
    static volatile Object garbage;
    static volatile IntSupplier shape = () -> 1;
    static volatile boolean calm;
    static WeakReference<Class<?>> watched;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static class Plugin implements Callable<Object> {
        static final List<Object> OWN = new ArrayList<>();
        static final Object MADE_UNDER_THE_JVM = new byte[20_000];

        @Override
        public Object call() {
            for (int i = 0; i < 3000; i++) {
                step(i);
            }
            return OWN;
        }

        synchronized void step(int i) {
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
        void run(int round) throws Throwable;
    }

    public static void main(String[] args) throws Exception {
        byte[] plugin = read("Torture$Plugin.class");
        ClassDefinition self = new ClassDefinition(Torture.class, read("Torture.class"));
        MethodHandle storm =
            MethodHandles.lookup().findStatic(Torture.class, "storm", MethodType.methodType(int.class, int.class));
        int status = Integer.parseInt(args[1]);
        Runtime.getRuntime().removeShutdownHook(new Thread()); // loads what an exit needs, while there is room
        CountDownLatch never = new CountDownLatch(1);
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            repeat("idle-" + i, round -> never.await());
        }
        repeat("storm", round -> garbage = round % 2 == 0 ? storm(round % 40) : (int) storm.invokeExact(round % 40));
        repeat("loaders", round -> load(plugin));
        repeat("breather", Torture::breathe);
        repeat("oddments", Torture::oddments);
        if (instrumentation != null) {
            repeat("redefiner", round -> {
                Thread.sleep(round % 8 * 60 + 100);
                instrumentation.redefineClasses(self);
                System.out.println("redefined");
            });
        }
        System.out.println("ready");
        int way = System.in.read();
        for (; way == 'c' || way == '\n'; way = System.in.read()) {
            calm = true;
        }
        if (way == 'h') {
            Runtime.getRuntime().halt(status);
        } else if (way != 'r') {
            System.exit(status);
        }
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

    static void load(byte[] code) throws Exception {
        Class<?> plugin = new Isolator().define(code);
        garbage = ((Callable<?>) plugin.getConstructor().newInstance()).call();
        // Asking the reference itself would keep the class alive through a concurrent marking.
        if (UNLOADED.poll() != null) {
            System.out.println("unloaded");
            watched = null;
        }
        watched = watched == null ? new WeakReference<>(plugin, UNLOADED) : watched;
        Thread.sleep(2);
    }

    /** Fills half of the heap and empties it, so that it grows and shrinks. */
    static void breathe(int round) throws InterruptedException {
        try {
            for (int i = 0; i < 200_000; i++) {
                BALLAST.put(i, new int[i % 10_000 == 0 ? 200_000 : 60]);
            }
            Thread.sleep(300);
        } finally {
            BALLAST.clear();
        }
        System.gc();
        Thread.sleep(100);
    }

    /** Overflows the stack, and gives the agent work to do in what little is left of it. */
    static int brink() {
        try {
            int above = brink();
            garbage = above < 20 ? new byte[50_000] : null;
            return above + 1;
        } catch (StackOverflowError expected) {
            garbage = new OutOfMemoryError();
            return 0;
        }
    }

    static void oddments(int round) throws Exception {
        shape = round % 3 == 0 ? () -> round : round % 3 == 1 ? () -> -round : new Object()::hashCode;
        garbage = ByteBuffer.allocateDirect(100_000);
        new Deflater().end();
        Runnable yielding = () -> {
            storm(10);
            Thread.yield();
            storm(5);
        };
        new Thread(yielding).start();
        try {
            Runnable overflowing = () -> {
                storm(3);
                Thread.yield();
                new Deflater().end();
                garbage = round % 20 == 5 ? brink() : null;
            };
            for (int i = 0; i < 50; i++) {
                Runnable task = i > 0 ? yielding : overflowing;
                Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
            }
        } catch (NoSuchMethodException beforeVirtualThreads) {
            garbage = beforeVirtualThreads;
        }
        try {
            garbage = round % 20 == 0 ? brink() : round % 20 == 10 ? new int[Integer.MAX_VALUE] : null;
        } catch (OutOfMemoryError expected) {
            System.out.println("refused");
        }
        Thread.sleep(40);
    }

    /** A concurrent collector that falls behind may refuse any allocation. */
    static void repeat(String name, Chore chore) {
        Thread thread = new Thread(null, () -> {
            for (int round = 0; !calm; round++) {
                try {
                    chore.run(round);
                } catch (Throwable thrown) {
                    Throwable cause = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
                    if (!(cause instanceof Error)) {
                        thrown.printStackTrace();
                        Runtime.getRuntime().halt(99);
                    }
                }
            }
        }, name, 256 * 1024);
        thread.setDaemon(true);
        thread.start();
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
