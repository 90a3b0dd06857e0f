/** Holds a singly linked chain of -Dlinks objects, prints "ready", and exits when its input ends. */
public class Chain {
    static Chain head;
    Chain next;

    public static void main(String[] arguments) throws Exception {
        for (int i = Integer.getInteger("links"); i > 0; i--) {
            Chain link = new Chain();
            link.next = head;
            head = link;
        }
        System.out.println("ready");
        System.in.read();
    }
}
