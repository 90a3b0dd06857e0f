import com.itextpdf.text.Document;
import com.itextpdf.text.pdf.PdfPTable;
import com.itextpdf.text.pdf.PdfWriter;
import java.io.OutputStream;

public class PriceList {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");

    private static void export(PdfPTable table, int article) {
        for (int column = 0; column < 3; column++) {
            table.addCell("Article " + article);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Document document = new Document();
        PdfWriter.getInstance(document, OutputStream.nullOutputStream());
        document.open();
        PdfPTable table = new PdfPTable(3);
        table.setComplete(false);
        long began = System.nanoTime();
        for (int i = 0; i < (IS_CURED ? 15_000 : 70_000); i++) {
            export(table, i);
            if (IS_CURED && i % 100 == 99) {
                document.add(table);
            }
            Thread.sleep(Math.max(0, 18_000L * i / (IS_CURED ? 15_000 : 70_000) - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
