import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

/** Embedded Tomcat on loopback, and a client that keeps it busy. With -Dh2=true each request also queries H2. */
public class TomcatLoad implements Runnable {
    final URL page;

    TomcatLoad(Runnable database) throws IOException, LifecycleException {
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.getConnector().setProperty("maxKeepAliveRequests", "-1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "orders", new HttpServlet() {
            @Override
            protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
                if (request.getParameter("report") != null) {
                    database.run();
                }
                for (int row = 0; row < 40; row++) {
                    response.getWriter().printf("<tr><td>%d</td><td>%s</td></tr>%n", row, request.getParameter("customer"));
                }
            }
        });
        context.addServletMappingDecoded("/*", "orders");
        tomcat.start();
        page = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/orders?customer=42").toURL();
    }

    @Override
    public void run() {
        for (int i = 0; i < 200; i++) {
            long began = System.nanoTime();
            try (InputStream body = (i == 0 ? URI.create(page + "&report=1").toURL() : page).openStream()) {
                body.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            Rounds.noteRequest(began);
        }
    }

    public static void main(String[] args) throws Exception {
        Rounds.run(new TomcatLoad(Boolean.getBoolean("h2") ? new H2Mix() : () -> { }));
        System.exit(0);
    }
}
