import org.python.util.PythonInterpreter;

public class Scripting {
    public static void main(String[] arguments) throws InterruptedException {
        System.setProperty("python.import.site", "false");
        System.setProperty("python.cachedir.skip", "true");
        PythonInterpreter python = new PythonInterpreter();
        python.exec("def handle(n, history=[]):\n"
                + "    history.append([str(n) * 40, n, (n, n + 0.5), 'x' * 900 + str(n)])\n"
                + (Boolean.getBoolean("cured") ? "    del history[:-15000]\n" : ""));
        long began = System.nanoTime();
        for (int event = 0; event < 60_000; event++) {
            python.get("handle").__call__(org.python.core.Py.newInteger(event));
            pace(event, 60_000, began);
        }
    }

    static void pace(int step, int steps, long began) throws InterruptedException {
        Thread.sleep(Math.max(0, 30_000L * step / steps - (System.nanoTime() - began) / 1_000_000));
    }
}
