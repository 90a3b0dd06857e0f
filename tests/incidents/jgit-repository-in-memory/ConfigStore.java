import java.util.Random;
import org.eclipse.jgit.internal.storage.dfs.DfsRepositoryDescription;
import org.eclipse.jgit.internal.storage.dfs.InMemoryRepository;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectInserter;

public class ConfigStore {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static InMemoryRepository repository;

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < 4000; i++) {
            if (i == 0 || (IS_CURED && i % 1000 == 0)) {
                repository = new InMemoryRepository(new DfsRepositoryDescription("configuration"));
            }
            byte[] revision = new byte[40_000];
            new Random(i).nextBytes(revision);
            try (ObjectInserter inserter = repository.newObjectInserter()) {
                inserter.insert(Constants.OBJ_BLOB, revision);
                inserter.flush();
            }
            Thread.sleep(Math.max(0, 24_000L * i / 4000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
