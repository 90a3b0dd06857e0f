import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A ZooKeeper server on loopback, and a client that reads its nodes and now and then writes one. */
public class ZooKeeperLoad implements Runnable {
    private static final int NODES = 200;

    private final ZooKeeper client;

    ZooKeeperLoad() throws IOException, InterruptedException, KeeperException {
        System.setProperty("zookeeper.forceSync", "no");
        File data = java.nio.file.Files.createTempDirectory(new File(".").toPath(), "out").toFile();
        ServerCnxnFactory connections =
                ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10);
        connections.startup(new ZooKeeperServer(data, data, 3000));
        client = new ZooKeeper("127.0.0.1:" + connections.getLocalPort(), 30_000, event -> { });
        for (int i = 0; i < NODES; i++) {
            client.create("/" + i, new byte[1000], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
        }
    }

    @Override
    public void run() {
        try {
            for (int i = 0; i < NODES; i++) {
                long began = System.nanoTime();
                if (i % 20 == 0) {
                    client.setData("/" + i, new byte[1000], -1);
                } else {
                    client.getData("/" + i, false, null);
                }
                Rounds.noteRequest(began);
            }
        } catch (InterruptedException | KeeperException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Rounds.run(new ZooKeeperLoad());
        System.exit(0);
    }
}
