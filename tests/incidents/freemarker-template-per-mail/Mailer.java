import freemarker.cache.StringTemplateLoader;
import freemarker.template.Configuration;
import java.io.Writer;
import java.util.Map;

public class Mailer {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final StringTemplateLoader LOADER = new StringTemplateLoader();
    private static final Configuration TEMPLATES = new Configuration(Configuration.VERSION_2_3_23);

    public static void main(String[] arguments) throws Exception {
        TEMPLATES.setTemplateLoader(LOADER);
        long began = System.nanoTime();
        for (int i = 0; i < 20_000; i++) {
            LOADER.putTemplate("mail" + i, "Dear ${name}, " + ("order " + i + " is on its way. ").repeat(170));
            TEMPLATES.getTemplate("mail" + i).process(Map.of("name", "customer"), Writer.nullWriter());
            if (IS_CURED) {
                LOADER.removeTemplate("mail" + i);
            }
            Thread.sleep(Math.max(0, 24_000L * i / 20_000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
