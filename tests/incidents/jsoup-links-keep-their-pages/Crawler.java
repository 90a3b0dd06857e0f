import java.util.LinkedHashMap;
import java.util.Map;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;

public class Crawler {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final Map<String, Element> SEEN = new LinkedHashMap<>();

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < 3000; i++) {
            String page = "<div class=row><p>News of the day</p></div>".repeat(130) + "<a href=/" + i + ">next</a>";
            Element link = Jsoup.parse(page).selectFirst("a");
            SEEN.put(link.attr("href"), link);
            if (IS_CURED) {
                SEEN.remove("/" + (i - 900));
            }
            Thread.sleep(Math.max(0, 24_000L * i / 3000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
