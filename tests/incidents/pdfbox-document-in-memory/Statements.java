import java.io.ByteArrayInputStream;
import java.io.File;
import org.apache.pdfbox.io.MemoryUsageSetting;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.common.PDStream;

public class Statements {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");

    public static void main(String[] arguments) throws Exception {
        PDDocument document = new PDDocument(
                IS_CURED ? MemoryUsageSetting.setupMixed(32 << 20).setTempDir(new File(".")) : MemoryUsageSetting.setupMainMemoryOnly());
        long began = System.nanoTime();
        for (int i = 0; i < 3000; i++) {
            PDPage page = new PDPage();
            page.setContents(new PDStream(document, new ByteArrayInputStream(new byte[28_000])));
            document.addPage(page);
            Thread.sleep(Math.max(0, 24_000L * i / 3000 - (System.nanoTime() - began) / 1_000_000));
        }
        document.close();
    }
}
