import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

public class Dashboard {
    static final EventBus BUS = new EventBus();

    public static void main(String[] args) throws Exception {
        while (true) {
            new Panel(BUS).close();
            Churn.make(200);
            Thread.sleep(10);
        }
    }
}

class EventBus {
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    void subscribe(Runnable listener) {
        listeners.add(listener);
    }

    void unsubscribe(Runnable listener) {
        listeners.remove(listener);
    }
}

class Panel {
    private final EventBus bus;
    private final double[] samples;

    Panel(EventBus bus) {
        this.bus = bus;
        samples = new double[30_000];
        bus.subscribe(this::repaint);
    }

    private void repaint() {
        samples[0]++;
    }

    void close() {
        bus.unsubscribe(this::repaint); // another object than the one that subscribed
    }
}

class Churn {
    static volatile byte[] last;

    static void make(int blocks) {
        for (int i = 0; i < blocks; i++) {
            last = new byte[4096];
        }
    }
}
