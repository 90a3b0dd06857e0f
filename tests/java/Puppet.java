import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

/**
 * Does what each line of its input says, and then prints "done" and the line. It exits when the input ends.
 *
 * <pre>
 * keep MB MB_PER_S   leaks that much at that rate, among garbage
 * churn              makes garbage from thousands of different stacks, from now on
 * spin MB            makes that much garbage, as fast as it can
 * overflow           overflows its stack, and catches the error
 * park COUNT         starts that many threads, which wait for ever
 * threads            starts threads from a compiled method
 * oom                leaks until the heap is gone
 * exit STATUS
 * </pre>
 */
public class Puppet {
    static Process launched;
    static final List<byte[]> KEPT = new ArrayList<>();
    static final int BLOCKS_PER_MB = 64;
    static volatile Object garbage;

    public static void main(String[] args) throws IOException, InterruptedException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null; System.out.println("done " + line)) {
            String[] words = line.split(" ");
            switch (words[0]) {
                case "keep":
                    keep(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
                    break;
                case "churn":
                    Thread churner = new Thread(Puppet::churn, "churner");
                    churner.setDaemon(true);
                    churner.start();
                    break;
                case "spin":
                    for (int i = Integer.parseInt(words[1]) * 1024; i > 0; i--) {
                        garbage = new byte[1024];
                    }
                    break;
                case "overflow":
                    try {
                        recurse();
                    } catch (StackOverflowError expected) {
                        garbage = expected;
                    }
                    break;
                case "threads":
                    for (int i = 0; i < 100_000; i++) {
                        startThreadIf(i % 10_000 == 0);
                    }
                    break;
                case "park":
                    for (int i = Integer.parseInt(words[1]); i > 0; i--) {
                        Thread parked = new Thread(() -> {
                            while (true) {
                                java.util.concurrent.locks.LockSupport.park();
                            }
                        });
                        parked.setDaemon(true);
                        parked.start();
                    }
                    break;
                case "launch":
                    launched = new ProcessBuilder("bash", words[1]).start();
                    break;
                case "oom":
                    keep(Integer.MAX_VALUE, 1000);
                    break;
                case "exit":
                    System.exit(Integer.parseInt(words[1]));
                    break;
                default:
                    throw new IllegalArgumentException(line);
            }
        }
    }

    static void keep(int megabytes, int megabytesPerSecond) throws InterruptedException {
        for (long eighth = 0; eighth < megabytes * 8L; eighth++) {
            for (int i = 0; i < BLOCKS_PER_MB / 8; i++) {
                leak();
                garbage = new long[8000];
            }
            Thread.sleep(125 / megabytesPerSecond);
        }
    }

    static void leak() {
        KEPT.add(new byte[(1 << 20) / BLOCKS_PER_MB - 16]);
    }

    static void recurse() {
        recurse();
    }

    static void startThreadIf(boolean wanted) {
        if (wanted) {
            new Thread().start();
        }
    }

    static void churn() {
        try {
            for (int path = 0; ; path++) {
                descend(path, 12);
                if (path % 8 == 0) {
                    Thread.sleep(1);
                }
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    /** The two calls are on different lines, so each path is a stack of its own. */
    static void descend(int path, int depth) {
        if (depth == 0) {
            garbage = new int[4000];
        } else if ((path & 1) == 0) {
            descend(path >> 1, depth - 1);
        } else {
            descend(path >> 1, depth - 1);
        }
    }
}
