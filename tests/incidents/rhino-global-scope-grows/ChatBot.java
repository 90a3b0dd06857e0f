import org.mozilla.javascript.Context;
import org.mozilla.javascript.Function;
import org.mozilla.javascript.Scriptable;

public class ChatBot {
    static Scriptable scope;

    public static void main(String[] arguments) throws InterruptedException {
        Context context = Context.enter();
        scope = context.initStandardObjects();
        context.evaluateString(
                scope,
                "var seen = {}; function hear(id) { seen['m' + id] = {id: id, words: ('a b c d e f ' + id).split(' ')}; }",
                "bot.js",
                1,
                null);
        Function hear = (Function) scope.get("hear", scope);
        int ids = Boolean.getBoolean("cured") ? 35_000 : Integer.MAX_VALUE;
        for (int message = 0; message < 150_000; message++) {
            hear.call(context, scope, scope, new Object[] {message % ids});
            if (message % 50 == 0) {
                Thread.sleep(10);
            }
        }
    }
}
