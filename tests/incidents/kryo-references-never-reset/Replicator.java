import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Output;
import java.io.OutputStream;

public class Replicator {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final Kryo KRYO = new Kryo();

    public static void main(String[] arguments) throws Exception {
        KRYO.setAutoReset(false);
        Output replica = new Output(OutputStream.nullOutputStream());
        long began = System.nanoTime();
        for (int i = 0; i < 20_000; i++) {
            KRYO.writeObject(replica, new byte[4000]);
            if (IS_CURED && i % 6000 == 0) {
                KRYO.reset();
            }
            Thread.sleep(Math.max(0, 18_000L * i / 20_000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
