import java.util.Map;
import java.util.WeakHashMap;

public class TemplateServer {
    public static void main(String[] args) throws Exception {
        while (true) {
            for (int i = 0; i < 16; i++) {
                Compiler.compile(new Object());
            }
            Churn.make(60);
            Thread.sleep(10);
        }
    }
}

class Compiler {
    private static final Map<Object, Compiled> COMPILED = new WeakHashMap<>();

    static void compile(Object template) {
        COMPILED.put(template, new Compiled(template, new int[600]));
    }
}

class Compiled {
    final Object source;
    final int[] code;

    Compiled(Object source, int[] code) {
        this.source = source;
        this.code = code;
    }
}

class Churn {
    static volatile byte[] last;

    static void make(int blocks) {
        for (int i = 0; i < blocks; i++) {
            last = new byte[4096];
        }
    }
}
