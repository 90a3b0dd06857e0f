import javax.jms.BytesMessage;
import javax.jms.Connection;
import javax.jms.MessageProducer;
import javax.jms.Session;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;

public class Dispatch {
    public static void main(String[] arguments) throws Exception {
        BrokerService broker = new BrokerService();
        broker.setPersistent(false);
        broker.setUseJmx(false);
        PolicyEntry policy = new PolicyEntry();
        policy.setProducerFlowControl(false);
        broker.setDestinationPolicy(new PolicyMap());
        broker.getDestinationPolicy().setDefaultEntry(policy);
        broker.start();
        Connection connection = new ActiveMQConnectionFactory("vm://localhost?create=false").createConnection();
        connection.start();
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        MessageProducer producer = session.createProducer(session.createQueue("parcels"));
        connection.createSession(false, Session.AUTO_ACKNOWLEDGE)
                .createConsumer(session.createQueue(Boolean.getBoolean("cured") ? "parcels" : "parcel"))
                .setMessageListener(message -> {});
        long began = System.nanoTime();
        for (int parcel = 0; parcel < 15_000; parcel++) {
            BytesMessage message = session.createBytesMessage();
            message.writeBytes(new byte[5000]);
            producer.send(message);
            pace(parcel, 15_000, began);
        }
        System.exit(0);
    }

    static void pace(int step, int steps, long began) throws InterruptedException {
        Thread.sleep(Math.max(0, 30_000L * step / steps - (System.nanoTime() - began) / 1_000_000));
    }
}
