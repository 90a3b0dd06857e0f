import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints the seconds that VisualVM's library takes to find the largest objects, then each of those. */
public class VisualVmRetained {
    public static void main(String[] arguments) throws Exception {
        long beganNs = System.nanoTime();
        Heap heap = HeapFactory.createHeap(new File(arguments[0]));
        java.util.List<Instance> largest = heap.getBiggestObjectsByRetainedSize(40);
        System.out.println("seconds=" + (System.nanoTime() - beganNs) / 1e9);
        for (Instance object : largest) {
            System.out.println("retained " + object.getRetainedSize() + " " + object.getInstanceId() + " " + object.getJavaClass().getName());
        }
    }
}
