import org.slf4j.LoggerFactory;

public class OrderDesk {
    public static void main(String[] arguments) throws InterruptedException {
        int names = Boolean.getBoolean("cured") ? 90_000 : Integer.MAX_VALUE;
        for (int order = 0; order < 600_000; order++) {
            int name = order % names;
            LoggerFactory.getLogger("orders.region" + name % 500 + ".order-" + name + "-of-the-web-shop").trace("seen");
            if (order % 200 == 0) {
                Thread.sleep(10);
            }
        }
    }
}
