import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;

/** Maps a file 30 times as a MemorySegment, and treats the arenas as its argument says. */
public class Segments {
    static final List<Object> KEPT = new ArrayList<>();
    static final Arena SHARED = Arena.ofShared();

    public static void main(String[] args) throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("scratch", "rw")) {
            file.setLength(8 << 20);
            for (int i = 0; i < 30; i++) {
                map(file.getChannel(), args[0]);
            }
        }
        System.out.println("mapped");
        System.in.read();
    }

    static void map(FileChannel file, String treatment) throws Exception {
        Arena arena = treatment.equals("shared") ? SHARED : Arena.ofConfined();
        Object segment = file.map(FileChannel.MapMode.READ_ONLY, 0, 8 << 20, arena).asSlice(1);
        if (treatment.equals("closed")) {
            arena.close();
        }
        if (treatment.equals("closed") || treatment.equals("kept")) {
            KEPT.add(segment);
        }
    }
}
