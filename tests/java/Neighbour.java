import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Calls the native method that each line of its input names, and answers as Puppet does. */
public class Neighbour {
    static native void freeInDeepBoundPlugin();

    static native void forkLastingChild();

    static native void takeOverDescriptors();

    public static void main(String[] args) throws Exception {
        System.loadLibrary("neighbour");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null; System.out.println("done " + line)) {
            Neighbour.class.getDeclaredMethod(line).invoke(null);
        }
    }
}
