import org.apache.logging.log4j.ThreadContext;

public class Importer {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < 4000; i++) {
            ThreadContext.push(("line " + i % 10).repeat(3500));
            if (IS_CURED && i % 1200 == 0) {
                ThreadContext.clearStack();
            }
            Thread.sleep(Math.max(0, 18_000L * i / 4000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
