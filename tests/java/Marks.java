import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;

/** Keeps large objects, so that each is sampled, and hashes, locks and ages known numbers of them. */
public class Marks {
    static final List<Object> KEPT = new ArrayList<>();
    static final List<Ragged> RAGGED = new ArrayList<>();
    static volatile Object garbage;

    static class Base {
        byte flag;
        long stamp;
    }

    static class Ragged extends Base {
        short count;
        Object link;
        static int notInTheInstance;
    }

    public static void main(String[] args) throws Exception {
        Class<?> unsafeClass = Class.forName("sun.misc.Unsafe");
        Field instance = unsafeClass.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        for (Field field : new Field[] {Base.class.getDeclaredField("flag"), Base.class.getDeclaredField("stamp"),
                Ragged.class.getDeclaredField("count"), Ragged.class.getDeclaredField("link")}) {
            Object offset = unsafeClass.getMethod("objectFieldOffset", Field.class).invoke(instance.get(null), field);
            System.out.println(field.getName() + "=" + offset);
        }
        for (int i = 0; i < 100_000; i++) {
            RAGGED.add(new Ragged());
        }
        for (int i = 0; i < 60; i++) {
            KEPT.add(new byte[400_000]);
        }
        for (int i = 0; i < 20; i++) {
            KEPT.get(i).hashCode();
        }
        for (int i = 20; i < 30; i++) {
            synchronized (KEPT.get(i)) {
                KEPT.get(i).wait(1);
            }
        }
        holdAndCollect(20);
    }

    /** Ten of the locks that it takes are inflated, and five are not. */
    static void holdAndCollect(int index) throws InterruptedException {
        synchronized (KEPT.get(index)) {
            if (index < 34) {
                holdAndCollect(index + 1);
                return;
            }
            for (int round = 0; round < 3; round++) {
                Thread.sleep(400);
                System.gc();
            }
            Runtime.getRuntime().halt(0);
        }
    }
}
