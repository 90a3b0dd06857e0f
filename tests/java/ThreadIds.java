import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;

/** Uses what needs libc's record of a thread's id: signalling a blocked reader, and a thread's CPU clock. */
public class ThreadIds {
    public static void main(String[] args) throws Exception {
        Pipe.SourceChannel source = Pipe.open().source();
        Thread reader = new Thread(() -> {
            try {
                source.read(ByteBuffer.allocate(1));
            } catch (IOException closed) {
                System.out.println("the reader was woken");
            }
        });
        reader.start();
        Thread.sleep(500);
        source.close();
        reader.join();
        if (ManagementFactory.getThreadMXBean().getThreadCpuTime(Thread.currentThread().getId()) <= 0) {
            throw new IllegalStateException("the main thread has no CPU clock");
        }
    }
}
