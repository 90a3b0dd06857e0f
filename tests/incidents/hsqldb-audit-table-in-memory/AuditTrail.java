import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;

public class AuditTrail {
    public static void main(String[] arguments) throws Exception {
        Connection database = DriverManager.getConnection("jdbc:hsqldb:mem:audit");
        database.createStatement().execute("create table audit (id int primary key, who int, what varchar(300))");
        database.createStatement().execute("create index by_who on audit (who)");
        PreparedStatement insert = database.prepareStatement("insert into audit values (?, ?, ?)");
        PreparedStatement purge = database.prepareStatement("delete from audit where id < ?");
        for (int id = 0; id < 400_000; id++) {
            insert.setInt(1, id);
            insert.setInt(2, id % 977);
            insert.setString(3, ("changed item " + id).repeat(8));
            insert.execute();
            if (id % 150 == 0) {
                purge.setInt(1, Boolean.getBoolean("cured") ? id - 90_000 : 0);
                purge.execute();
                Thread.sleep(10);
            }
        }
    }
}
