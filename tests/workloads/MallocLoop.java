import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** Leaks some native memory, so that an agent arms its hooks, and then times pairs of malloc and free in a JNI library. */
public class MallocLoop {
    static final List<Deflater> KEPT = new ArrayList<>();

    static native void pairs(int count);

    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("leaky");
        for (int i = 0; i < 600; i++) {
            Deflater deflater = new Deflater();
            deflater.setInput(new byte[70_000]);
            deflater.deflate(new byte[1000]);
            KEPT.add(deflater);
            Thread.sleep(5);
        }
        Rounds.run(() -> pairs(1_000_000));
    }
}
