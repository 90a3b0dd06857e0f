import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.UUID;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** The client speaks the wire protocol itself, because ZooKeeper's own would keep each watch in this heap too. */
public class Coordinator {
    private static final int EXISTS = 3;
    private static final int WATCHES_PER_ROUND = 500;

    public static void main(String[] arguments) throws Exception {
        File data = new File("zookeeper-data");
        ServerCnxnFactory connections =
                ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10);
        connections.startup(new ZooKeeperServer(data, data, 3000));
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), connections.getLocalPort())) {
            socket.setSoTimeout(15_000);
            watchForEver(socket);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private static void watchForEver(Socket socket) throws IOException, InterruptedException {
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
        DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out.writeInt(44);
        out.write(new byte[12]);
        out.writeInt(60_000);
        out.writeLong(0);
        out.writeInt(16);
        out.write(new byte[16]);
        out.flush();
        in.readFully(new byte[in.readInt()]);
        while (true) {
            for (int i = 0; i < WATCHES_PER_ROUND; i++) {
                String path = "/builds/finished/" + UUID.randomUUID();
                out.writeInt(13 + path.length());
                out.writeInt(1);
                out.writeInt(EXISTS);
                out.writeInt(path.length());
                out.writeBytes(path);
                out.writeBoolean(true);
            }
            out.flush();
            for (int i = 0; i < WATCHES_PER_ROUND; i++) {
                in.readFully(new byte[in.readInt()]);
            }
            Thread.sleep(50);
        }
    }
}
