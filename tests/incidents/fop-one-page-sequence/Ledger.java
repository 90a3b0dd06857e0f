import java.io.File;
import java.io.OutputStream;
import org.apache.fop.apps.FopFactory;
import org.xml.sax.ContentHandler;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.AttributesImpl;

public class Ledger {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final String FO = "http://www.w3.org/1999/XSL/Format";

    private static void open(ContentHandler out, String element, String... attribute) throws SAXException {
        AttributesImpl attributes = new AttributesImpl();
        if (attribute.length > 0) {
            attributes.addAttribute("", attribute[0], attribute[0], "CDATA", attribute[1]);
        }
        out.startElement(FO, element, element, attributes);
    }

    private static void close(ContentHandler out, String... elements) throws SAXException {
        for (String element : elements) {
            out.endElement(FO, element, element);
        }
    }

    public static void main(String[] arguments) throws Exception {
        java.util.logging.LogManager.getLogManager().reset();
        ContentHandler out = FopFactory.newInstance(new File(".").toURI())
                .newFop("application/pdf", OutputStream.nullOutputStream()).getDefaultHandler();
        out.startDocument();
        open(out, "root");
        open(out, "layout-master-set");
        open(out, "simple-page-master", "master-name", "page");
        open(out, "region-body");
        close(out, "region-body", "simple-page-master", "layout-master-set");
        long began = System.nanoTime();
        for (int i = 0; i < (IS_CURED ? 6000 : 200_000); i++) {
            if (i > 0 && i % 100 == 0 && IS_CURED) {
                close(out, "flow", "page-sequence");
            }
            if (i == 0 || (i % 100 == 0 && IS_CURED)) {
                open(out, "page-sequence", "master-reference", "page");
                open(out, "flow", "flow-name", "xsl-region-body");
            }
            char[] line = ("Entry " + i + " was carried forward").toCharArray();
            open(out, "block");
            out.characters(line, 0, line.length);
            close(out, "block");
            Thread.sleep(Math.max(0, 24_000L * i / (IS_CURED ? 6000 : 200_000) - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
