import java.util.HashMap;
import java.util.Map;
import org.codehaus.janino.ExpressionEvaluator;

public class Pricing {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final Map<String, ExpressionEvaluator> COMPILED = new HashMap<>();

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < 7000; i++) {
            String text = "price * 2 + " + i;
            ExpressionEvaluator rule = new ExpressionEvaluator();
            rule.setParameters(new String[] {"price"}, new Class<?>[] {int.class});
            rule.cook(text);
            rule.evaluate(new Object[] {1});
            COMPILED.put(IS_CURED ? "last" : text, rule);
            Thread.sleep(Math.max(0, 24_000L * i / 7000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
