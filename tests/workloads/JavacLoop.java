import java.io.*;
import java.nio.file.*;
import java.util.*;
import javax.tools.*;

/** Compiles every .java file under -Dsources=DIR in memory. Deep, recursive stacks that rarely repeat. */
public class JavacLoop implements Runnable {
    final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    final StandardJavaFileManager files = javac.getStandardFileManager(null, null, null);
    final List<Path> sources = new ArrayList<>();

    public JavacLoop() throws IOException {
        try (var all = Files.walk(Path.of(System.getProperty("sources", ".")))) {
            all.filter(p -> p.toString().endsWith(".java")).sorted().forEach(sources::add);
        }
    }

    public void run() {
        JavaFileManager discard = new ForwardingJavaFileManager<>(files) {
            @Override public JavaFileObject getJavaFileForOutput(Location l, String name, JavaFileObject.Kind k, FileObject s) {
                return new SimpleJavaFileObject(java.net.URI.create("mem:///" + name), k) {
                    @Override public OutputStream openOutputStream() { return OutputStream.nullOutputStream(); }
                };
            }
        };
        if (!javac.getTask(Writer.nullWriter(), discard, null, List.of("-proc:none"), null, files.getJavaFileObjectsFromPaths(sources)).call())
            throw new IllegalStateException("the sources do not compile");
    }

    public static void main(String[] args) throws Exception {
        Rounds.run(new JavacLoop());
    }
}
