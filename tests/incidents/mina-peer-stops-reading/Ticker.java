import java.net.InetAddress;
import java.net.ServerSocket;
import org.apache.mina.core.buffer.IoBuffer;
import org.apache.mina.core.service.IoHandlerAdapter;
import org.apache.mina.core.session.IoSession;
import org.apache.mina.transport.socket.nio.NioSocketConnector;

public class Ticker {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final NioSocketConnector CONNECTOR = new NioSocketConnector(1);
    private static ServerSocket peer;

    public static void main(String[] arguments) throws Exception {
        peer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        CONNECTOR.setHandler(new IoHandlerAdapter());
        IoSession session = CONNECTOR.connect(peer.getLocalSocketAddress()).await().getSession();
        long began = System.nanoTime();
        for (int i = 0; i < 45_000; i++) {
            if (!IS_CURED || session.getScheduledWriteBytes() < 30 << 20) {
                session.write(IoBuffer.wrap(new byte[2000]));
            }
            Thread.sleep(Math.max(0, 24_000L * i / 45_000 - (System.nanoTime() - began) / 1_000_000));
        }
        System.exit(0);
    }
}
