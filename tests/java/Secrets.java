import java.util.ArrayList;
import java.util.List;

/** Puts request data in the names of an idle thread, and of one that fills the heap from a local variable. */
public class Secrets {
    public static void main(String[] arguments) throws InterruptedException {
        Thread idle = new Thread(Secrets::rest, "query CANARY FROM users");
        idle.setDaemon(true);
        idle.start();
        Thread worker = new Thread(Secrets::serve, "job-CANARY-1");
        worker.start();
        worker.join();
    }

    static void rest() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void serve() {
        try {
            Thread.sleep(500);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        Thread.currentThread().setName("http-7 /CANARY?token=1");
        List<byte[]> rows = new ArrayList<>();
        try {
            while (rows.size() >= 0) {
                rows.add(new byte[8000]);
            }
        } catch (OutOfMemoryError expected) {
            rows.clear();
        }
    }
}
