import java.io.File;
import java.io.RandomAccessFile;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;

/** Puts something in every area, prints what the JVM's own beans say of them as key=value, and halts. */
public class Areas {
    static final List<Object> KEPT = new ArrayList<>();
    static final StringBuilder OUT = new StringBuilder(8192);
    static volatile Object garbage;
    static volatile boolean spinning;

    public static void main(String[] args) throws Exception {
        KEPT.add(ByteBuffer.allocateDirect(5 << 20));
        try (RandomAccessFile file = new RandomAccessFile(new File("mapped"), "rw")) {
            KEPT.add(file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 3 << 20));
        }
        for (int i = 0; i < 50_000; i++) {
            KEPT.add(Integer.toString(i).intern());
        }
        KEPT.add(new byte[5 << 19]);
        Thread spinner = new Thread(null, () -> descend(300), "spinner", 2 << 20);
        Object lock = new Object();
        Thread blocked = new Thread(() -> {
            synchronized (lock) {
                garbage = lock;
            }
        }, "blocked");
        describe();
        System.gc();
        for (int i = 0; i < 60_000; i++) {
            garbage = new byte[1000];
            if (i % 100 == 0) {
                KEPT.add(garbage);
            }
        }
        synchronized (lock) {
            blocked.start();
            spinner.start();
            while (!spinning || blocked.getState() != Thread.State.BLOCKED) {
                Thread.sleep(10);
            }
            Thread.sleep(1000);
            describe();
            System.out.append(OUT).flush();
            Runtime.getRuntime().halt(0);
        }
    }

    static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
        }
        for (spinning = true; spinning; ) { }
    }

    static void describe() {
        OUT.setLength(0);
        long[] code = new long[3];
        long heapUsed = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            MemoryUsage usage = pool.getUsage();
            String name = pool.getName();
            heapUsed += pool.getType() == MemoryType.HEAP ? usage.getUsed() : 0;
            if (name.startsWith("Code")) {
                code[0] += usage.getUsed();
                code[1] += usage.getCommitted();
                code[2] += usage.getMax();
            }
            String area = name.contains("Eden") ? "eden" : name.contains("Survivor") ? "survivor"
                    : name.contains("Old Gen") || name.contains("Tenured") ? "old" : name.equals("Metaspace") ? "metaspace"
                    : name.contains("Class Space") ? "class_space" : name.contains("'profiled") ? "code_profiled" : null;
            if (area != null) {
                put(area, usage.getUsed(), usage.getCommitted(), usage.getMax());
            }
        }
        put("code_cache", code[0], code[1], code[2]);
        put("heap", heapUsed, Runtime.getRuntime().totalMemory(), Runtime.getRuntime().maxMemory());
        for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
            put(pool.getName(), pool.getTotalCapacity(), pool.getTotalCapacity(), -1);
        }
        OUT.append("classes=").append(ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount()).append('\n');
    }

    static void put(String area, long used, long committed, long limit) {
        OUT.append(area).append(".used_bytes=").append(used).append('\n');
        OUT.append(area).append(".committed_bytes=").append(committed).append('\n');
        OUT.append(area).append(".limit_bytes=").append(limit).append('\n');
    }
}
