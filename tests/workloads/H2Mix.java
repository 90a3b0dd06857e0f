import java.sql.*;

/** Updates, point reads and grouped range scans on an in-memory H2 table of constant size. Needs the H2 jar. */
public class H2Mix implements Runnable {
    final PreparedStatement update, read, scan;
    long sink;

    public H2Mix() throws SQLException {
        Connection c = DriverManager.getConnection("jdbc:h2:mem:bench");
        c.createStatement().execute("create table t(id int primary key, grp int, name varchar, amount bigint)");
        c.createStatement().execute("insert into t select x, mod(x, 17), 'name' || x, x from system_range(0, 9999)");
        update = c.prepareStatement("update t set amount = amount + 1, name = ? where id = ?");
        read = c.prepareStatement("select name from t where id = ?");
        scan = c.prepareStatement("select grp, sum(amount) from t where id between ? and ? group by grp order by 2");
    }

    public void run() {
        try {
            for (int i = 0; i < 1000; i++) {
                int id = i * 7919 % 10000;
                update.setString(1, "n" + i); update.setInt(2, id); update.executeUpdate();
                read.setInt(1, id);
                try (ResultSet r = read.executeQuery()) { while (r.next()) sink += r.getString(1).length(); }
                scan.setInt(1, id); scan.setInt(2, id + 50);
                try (ResultSet r = scan.executeQuery()) { while (r.next()) sink += r.getLong(2); }
            }
        } catch (SQLException e) { throw new IllegalStateException(e); }
    }

    public static void main(String[] args) throws Exception {
        Rounds.run(new H2Mix());
    }
}
