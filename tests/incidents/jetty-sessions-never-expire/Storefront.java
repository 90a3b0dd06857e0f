import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.URL;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.session.DefaultSessionIdManager;
import org.eclipse.jetty.server.session.HouseKeeper;
import org.eclipse.jetty.servlet.ServletContextHandler;

public class Storefront extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        request.getSession().setAttribute("recommendations", new int[10_000]);
    }

    public static void main(String[] arguments) throws Exception {
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        ServletContextHandler context = new ServletContextHandler(ServletContextHandler.SESSIONS);
        context.addServlet(Storefront.class, "/");
        context.getSessionHandler().setMaxInactiveInterval(Boolean.getBoolean("cured") ? 7 : -1);
        DefaultSessionIdManager ids = new DefaultSessionIdManager(server);
        HouseKeeper keeper = new HouseKeeper();
        keeper.setIntervalSec(1);
        ids.setSessionHouseKeeper(keeper);
        server.setSessionIdManager(ids);
        server.setHandler(context);
        server.start();
        URL page = server.getURI().toURL();
        long began = System.nanoTime();
        for (int request = 0; request < 3000; request++) {
            try (InputStream body = page.openStream()) {
                body.read();
            }
            Thread.sleep(Math.max(0, request * 12L - (System.nanoTime() - began) / 1_000_000));
        }
        server.stop();
    }
}
