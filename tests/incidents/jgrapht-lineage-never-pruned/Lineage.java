import org.jgrapht.DirectedGraph;
import org.jgrapht.graph.DefaultDirectedGraph;
import org.jgrapht.graph.DefaultEdge;

public class Lineage {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final DirectedGraph<String, DefaultEdge> GRAPH = new DefaultDirectedGraph<>(DefaultEdge.class);

    public static void main(String[] arguments) throws Exception {
        long began = System.nanoTime();
        for (int i = 0; i < 220_000; i++) {
            GRAPH.addVertex("task" + i);
            GRAPH.addEdge("task" + Math.max(i - 1, 0), "task" + i);
            if (IS_CURED && i >= 60_000) {
                GRAPH.removeVertex("task" + (i - 60_000));
            }
            Thread.sleep(Math.max(0, 18_000L * i / 220_000 - (System.nanoTime() - began) / 1_000_000));
        }
    }
}
