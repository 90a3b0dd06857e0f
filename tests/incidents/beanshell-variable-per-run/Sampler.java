import bsh.Interpreter;

public class Sampler {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final Interpreter SHELL = new Interpreter();

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < 10_000; i++) {
            SHELL.eval("result" + i + " = new int[2000];");
            if (IS_CURED && i >= 4000) {
                SHELL.unset("result" + (i - 4000));
            }
            Thread.sleep(Math.max(0, 18_000L * i / 10_000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
