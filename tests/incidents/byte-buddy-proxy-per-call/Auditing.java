import java.util.ArrayDeque;
import java.util.Queue;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.matcher.ElementMatchers;

public class Auditing {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final Queue<Object> SUBSCRIBERS = new ArrayDeque<>();

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < 7000; i++) {
            SUBSCRIBERS.add(new ByteBuddy(ClassFileVersion.JAVA_V11).subclass(Object.class)
                    .method(ElementMatchers.named("toString")).intercept(FixedValue.value("subscriber " + i))
                    .make().load(Auditing.class.getClassLoader()).getLoaded().getConstructor().newInstance());
            if (IS_CURED && i >= 300) {
                SUBSCRIBERS.remove();
            }
            Thread.sleep(Math.max(0, 18_000L * i / 7000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
