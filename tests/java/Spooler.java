import java.nio.file.Files;
import java.nio.file.Paths;

/** Fills a folder with files at a steady pace, and takes no memory itself. */
public class Spooler {
    public static void main(String[] arguments) throws Exception {
        byte[] content = new byte[150_000];
        for (int i = 0; i < 5000; i++) {
            Files.write(Paths.get(arguments[0], "customer-" + i), content);
            Thread.sleep(25);
        }
    }
}
