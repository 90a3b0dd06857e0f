import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;

/** Takes known amounts of each kind of memory outside the heap, once it is sent a line. */
public class Outside extends ClassLoader {
    static final int MB = 1 << 20;
    static final List<Object> KEPT = new ArrayList<>();
    static final String PADDING = new String(new char[8000]).replace('\0', 'x');

    public static void main(String[] args) throws Exception {
        System.loadLibrary("leaky");
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        // Until the test has seen that the agent samples both the JVM and the last library to be loaded.
        for (int i = 0; !in.ready(); i++, Thread.sleep(5)) {
            askForMissingClass(i);
            map(FileChannel.MapMode.READ_WRITE);
        }
        in.readLine();
        for (int i = 0; i < 24; i++) {
            KEPT.add(new Outside().defineNames(i));
            Failures.decodeFrame(2 * MB);
            KEPT.add(writePrivately());
        }
        for (int i = 0; i < 2 * MB; i++) {
            Holders.keepGlobally(KEPT);
        }
        System.out.println("taken");
        in.readLine();
    }

    /** Its name is a symbol for a while. */
    static void askForMissingClass(int serial) {
        try {
            Class.forName(PADDING + serial, false, null);
        } catch (ClassNotFoundException expected) {
            return;
        }
    }

    /** An empty class with a megabyte of constants. */
    Class<?> defineNames(int serial) throws IOException {
        int count = MB / PADDING.length();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(0xCAFEBABE00000034L);
        out.writeShort(5 + count);
        for (int i = 0; i < 2; i++) {
            out.write(1);
            out.writeUTF(i == 0 ? "Names" : "java/lang/Object");
            out.write(new byte[] {7, 0, (byte) (1 + 2 * i)});
        }
        for (int i = 0; i < count; i++) {
            out.write(1);
            out.writeUTF(serial + " " + i + PADDING);
        }
        out.write(new byte[] {0, 0x21, 0, 2, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0});
        return defineClass("Names", bytes.toByteArray(), 0, bytes.size());
    }

    static MappedByteBuffer map(FileChannel.MapMode mode) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile("scratch", "rw")) {
            return file.getChannel().map(mode, 0, MB);
        }
    }

    static MappedByteBuffer writePrivately() throws IOException {
        MappedByteBuffer buffer = map(FileChannel.MapMode.PRIVATE);
        for (int i = 0; i < MB; i += 1024) {
            buffer.put(i, (byte) 1);
        }
        return buffer;
    }
}
