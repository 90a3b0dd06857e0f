import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;

public class Metering {
    public static void main(String[] arguments) throws Exception {
        System.setProperty("derby.system.durability", "test");
        String place = Boolean.getBoolean("cured") ? "" : "memory:";
        Connection database = DriverManager.getConnection("jdbc:derby:" + place + "readings;create=true");
        database.createStatement().execute("create table readings (id int, body varchar(4000))");
        PreparedStatement insert = database.prepareStatement("insert into readings values (?, ?)");
        long began = System.nanoTime();
        for (int id = 0; id < 30_000; id++) {
            insert.setInt(1, id);
            insert.setString(2, "0123456789".repeat(300));
            insert.execute();
            pace(id, 30_000, began);
        }
    }

    static void pace(int step, int steps, long began) throws InterruptedException {
        Thread.sleep(Math.max(0, 30_000L * step / steps - (System.nanoTime() - began) / 1_000_000));
    }
}
