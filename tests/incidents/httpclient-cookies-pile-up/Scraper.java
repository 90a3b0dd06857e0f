import java.util.Date;
import org.apache.http.impl.client.BasicCookieStore;
import org.apache.http.impl.cookie.BasicClientCookie;

public class Scraper {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final BasicCookieStore COOKIES = new BasicCookieStore();

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < 40_000; i++) {
            BasicClientCookie cookie = new BasicClientCookie("session", "token".repeat(400));
            cookie.setDomain("shop" + i + ".example");
            cookie.setExpiryDate(new Date(Long.MAX_VALUE / 2 + i));
            COOKIES.addCookie(cookie);
            if (IS_CURED && i % 1000 == 0) {
                COOKIES.clearExpired(new Date(Long.MAX_VALUE / 2 + i - 12_000));
            }
            Thread.sleep(Math.max(0, 18_000L * i / 40_000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
