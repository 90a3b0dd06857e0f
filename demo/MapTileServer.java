import java.util.HashMap;
import java.util.Map;

/** Renders map tiles until its heap is gone: the cache of lookup grids has a key that never repeats. */
public class MapTileServer {
    static volatile byte[] lastTile;

    public static void main(String[] args) throws InterruptedException {
        for (int request = 0; ; request++) {
            LookupGrid grid = GridCatalog.gridFor("roads?session=" + request);
            lastTile = render(grid);
            Thread.sleep(8);
        }
    }

    static byte[] render(LookupGrid grid) {
        byte[] tile = new byte[200_000];
        for (int i = 0; i < grid.cells.length; i++) {
            tile[i] = (byte) grid.cells[i];
        }
        return tile;
    }
}

class GridCatalog {
    static final Map<String, LookupGrid> BY_LAYER = new HashMap<>();

    static LookupGrid gridFor(String layer) {
        LookupGrid grid = BY_LAYER.get(layer);
        if (grid == null) {
            grid = new LookupGrid(new float[16_000]);
            BY_LAYER.put(layer, grid);
        }
        return grid;
    }
}

class LookupGrid {
    final float[] cells;

    LookupGrid(float[] cells) {
        this.cells = cells;
    }
}
