import java.lang.reflect.Proxy;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

public class TenantRouter {
    public static void main(String[] args) throws Exception {
        for (long n = 0; ; n++) {
            Stubs.create(2 * n);
            Stubs.create(2 * n + 1);
            Churn.make(100);
            Thread.sleep(8);
        }
    }
}

class Stubs {
    private static final Map<Long, Object> BY_REQUEST = new HashMap<>();

    static void create(long request) {
        Class<?>[] types = {Statement.class};
        BY_REQUEST.put(request, Proxy.newProxyInstance(new TenantLoader(), types, (proxy, method, args) -> null));
    }
}

class TenantLoader extends ClassLoader {
}

class Churn {
    static volatile byte[] last;

    static void make(int blocks) {
        for (int i = 0; i < blocks; i++) {
            last = new byte[4096];
        }
    }
}
