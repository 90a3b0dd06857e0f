import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.*;

/** Writes an order to JSON and reads it back, as a bean and as a tree. Needs jackson core, databind and annotations. */
public class JacksonRoundTrip implements Runnable {
    public static class Item { public String sku; public int count; public long cents; public List<String> tags; }
    public static class Order { public long id; public String customer; public List<Item> items; public Map<String, String> notes; }

    final ObjectMapper mapper = new ObjectMapper();
    final Order order = new Order();
    long sink;

    public JacksonRoundTrip() {
        order.customer = "customer-12345";
        order.items = new ArrayList<>();
        order.notes = new TreeMap<>();
        for (int i = 0; i < 12; i++) {
            Item item = new Item();
            item.sku = "sku-" + i; item.count = i; item.cents = 199L * i; item.tags = List.of("red", "large", "t" + i);
            order.items.add(item);
            order.notes.put("key" + i, "some note " + i);
        }
    }

    public void run() {
        try {
            for (int i = 0; i < 1500; i++) {
                order.id = i;
                String json = mapper.writeValueAsString(order);
                sink += mapper.readValue(json, Order.class).items.size() + mapper.readTree(json).size();
            }
        } catch (java.io.IOException e) { throw new IllegalStateException(e); }
    }

    public static void main(String[] args) throws Exception {
        Rounds.run(new JacksonRoundTrip());
    }
}
