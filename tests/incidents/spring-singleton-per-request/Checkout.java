import org.springframework.beans.factory.support.DefaultListableBeanFactory;

public class Checkout {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final DefaultListableBeanFactory BEANS = new DefaultListableBeanFactory();

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < 24_000; i++) {
            BEANS.registerSingleton("basket" + i, new long[450]);
            if (IS_CURED && i >= 8000) {
                BEANS.destroySingleton("basket" + (i - 8000));
            }
            Thread.sleep(Math.max(0, 24_000L * i / 24_000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
