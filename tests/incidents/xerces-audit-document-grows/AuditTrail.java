import org.apache.xerces.dom.DocumentImpl;
import org.w3c.dom.Document;
import org.w3c.dom.Element;

public class AuditTrail {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final Document TRAIL = new DocumentImpl();

    public static void main(String[] arguments) throws Exception {
        TRAIL.appendChild(TRAIL.createElement("events"));
        long began = System.nanoTime();
        for (int i = 0; i < 120_000; i++) {
            Element event = TRAIL.createElement("event");
            event.setAttribute("user", "user" + i);
            event.setTextContent(("changed record " + i).repeat(20));
            TRAIL.getDocumentElement().appendChild(event);
            if (IS_CURED && i > 45_000) {
                TRAIL.getDocumentElement().removeChild(TRAIL.getDocumentElement().getFirstChild());
            }
            Thread.sleep(Math.max(0, 18_000L * i / 120_000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
