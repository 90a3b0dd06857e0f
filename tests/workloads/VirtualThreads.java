import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;

/** Each round starts 10,000 virtual threads that yield once. Needs JDK 21. */
public class VirtualThreads {
    public static void main(String[] args) throws ReflectiveOperationException {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        ThreadFactory factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        Rounds.run(() -> {
            CountDownLatch done = new CountDownLatch(10_000);
            for (int i = 0; i < 10_000; i++) {
                factory.newThread(() -> {
                    Thread.yield();
                    done.countDown();
                }).start();
            }
            try {
                done.await();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
    }
}
