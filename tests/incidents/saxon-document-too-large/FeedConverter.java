import java.io.Reader;
import javax.xml.transform.stream.StreamSource;
import net.sf.saxon.s9api.Processor;

public class FeedConverter {
    /** A feed that arrives from a slow source. */
    static class Feed extends Reader {
        final int items;
        int sent;

        Feed(int items) {
            this.items = items;
        }

        @Override
        public int read(char[] into, int at, int length) {
            String next = sent == 0 ? "<feed>" : sent == items ? "</feed>" : "<item id='" + sent + "'>garden chair</item>";
            if (sent++ > items) {
                return -1;
            }
            if (sent % 500 == 0) {
                java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
            }
            next.getChars(0, next.length(), into, at);
            return next.length();
        }

        @Override
        public void close() {}
    }

    static void convert(Processor saxon, int items) throws Exception {
        saxon.newXPathCompiler().evaluate("count(//item)", saxon.newDocumentBuilder().build(new StreamSource(new Feed(items))));
    }

    public static void main(String[] arguments) throws Exception {
        Processor saxon = new Processor(false);
        int pieces = Boolean.getBoolean("cured") ? 10 : 1;
        for (int piece = 0; piece < pieces; piece++) {
            convert(saxon, 1_500_000 / pieces);
        }
    }
}
