import org.jruby.embed.ScriptingContainer;

public class RubyHost {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final ScriptingContainer RUBY = new ScriptingContainer();

    public static void main(String[] arguments) throws Exception {
        RUBY.runScriptlet("$quotes = {}; def quote(id, trims); $quotes[\"q#{id}\"] = 'x'.ljust(3500); "
                + "$quotes.shift if trims && $quotes.size > 12000; end");
        Object script = RUBY.runScriptlet("self");
        long began = System.nanoTime();
        for (int i = 0; i < 40_000; i++) {
            RUBY.callMethod(script, "quote", new Object[] {i, IS_CURED});
            Thread.sleep(Math.max(0, 24_000L * i / 40_000 - (System.nanoTime() - began) / 1_000_000));
        }
        System.exit(0);
    }
}
