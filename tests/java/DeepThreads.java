import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** THREADS threads wait DEPTH frames deep, each with an array that only its oldest frame holds. */
public class DeepThreads {
    static volatile int sink;

    static void descend(int depth, Object context, CountDownLatch arrived) {
        if (depth > 0) {
            descend(depth - 1, context, arrived);
        } else {
            for (arrived.countDown(); sink >= 0; ) {
                LockSupport.park();
            }
        }
        sink += context.hashCode();
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        CountDownLatch arrived = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(() -> descend(Integer.parseInt(args[1]), new short[5000], arrived));
            thread.setDaemon(true);
            thread.start();
        }
        arrived.await();
        System.out.println("ready");
        System.in.read();
    }
}
