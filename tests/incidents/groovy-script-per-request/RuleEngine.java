import groovy.lang.GroovyShell;
import groovy.lang.Script;

public class RuleEngine {
    static final GroovyShell SHELL = new GroovyShell();

    public static void main(String[] arguments) throws InterruptedException {
        Script[] compiled = new Script[200];
        for (int request = 0; request < 9000; request++) {
            int rule = request % compiled.length;
            if (compiled[rule] == null || !Boolean.getBoolean("cured")) {
                compiled[rule] = SHELL.parse("def net(x) { x * " + rule + " }; [1, 2].collect { net(it) }.sum()");
            }
            compiled[rule].run();
            Thread.sleep(2);
        }
    }
}
