import java.util.Random;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.NIOFSDirectory;

public class MailSearch {
    static IndexWriter writer;

    public static void main(String[] arguments) throws Exception {
        writer = new IndexWriter(
                Boolean.getBoolean("cured")
                        ? new NIOFSDirectory(java.nio.file.Files.createTempDirectory(java.nio.file.Path.of("."), "index"))
                        : new ByteBuffersDirectory(),
                new IndexWriterConfig(new StandardAnalyzer()).setMergePolicy(NoMergePolicy.INSTANCE));
        Random random = new Random(1);
        for (int mail = 0; mail < 30_000; mail++) {
            byte[] body = new byte[4000];
            random.nextBytes(body);
            Document document = new Document();
            document.add(new TextField("subject", "invoice " + random.nextInt(), TextField.Store.NO));
            document.add(new StoredField("body", body));
            writer.addDocument(document);
            if (mail % 200 == 0) {
                writer.commit();
                Thread.sleep(150);
            }
        }
    }
}
