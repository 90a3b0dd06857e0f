import net.sf.ehcache.Cache;
import net.sf.ehcache.CacheManager;
import net.sf.ehcache.Element;
import net.sf.ehcache.config.Configuration;

public class Catalogue {
    public static void main(String[] arguments) throws InterruptedException {
        CacheManager manager = CacheManager.create(new Configuration().updateCheck(false));
        manager.addCache(new Cache("pages", Boolean.getBoolean("cured") ? 14_000 : 0, false, true, 0, 0));
        long began = System.nanoTime();
        for (int page = 0; page < 30_000; page++) {
            manager.getCache("pages").put(new Element("/p/" + page, new byte[2500]));
            pace(page, 30_000, began);
        }
        manager.shutdown();
    }

    static void pace(int step, int steps, long began) throws InterruptedException {
        Thread.sleep(Math.max(0, 30_000L * step / steps - (System.nanoTime() - began) / 1_000_000));
    }
}
