import scala.collection.mutable.HashMap;

public class Visits {
    static final HashMap<String, Site> SITES = new HashMap<>();

    static class Site {
        final HashMap<String, Integer> pages = new HashMap<>();
        final HashMap<String, long[]> visitors = new HashMap<>();
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int site = 0; site < 200; site++) {
            SITES.put("site" + site, new Site());
        }
        int visitors = Boolean.getBoolean("cured") ? 60_000 : Integer.MAX_VALUE;
        long began = System.nanoTime();
        for (int visit = 0; visit < 150_000; visit++) {
            Site site = SITES.apply("site" + visit % 200);
            site.pages.put("/page" + visit % 1001 % 50, visit);
            site.visitors.put("visitor" + visit % visitors, new long[50]);
            pace(visit, 150_000, began);
        }
    }

    static void pace(int step, int steps, long began) throws InterruptedException {
        Thread.sleep(Math.max(0, 30_000L * step / steps - (System.nanoTime() - began) / 1_000_000));
    }
}
