import com.google.protobuf.ListValue;
import com.google.protobuf.Value;

public class Exporter {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final ListValue.Builder BATCH = ListValue.newBuilder();

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < 150_000; i++) {
            BATCH.addValues(Value.newBuilder().setStringValue(("span " + i % 10).repeat(170)));
            if (IS_CURED && i % 50_000 == 0) {
                BATCH.clear();
            }
            Thread.sleep(Math.max(0, 18_000L * i / 150_000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
