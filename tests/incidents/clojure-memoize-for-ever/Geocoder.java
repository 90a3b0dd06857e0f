import clojure.java.api.Clojure;

public class Geocoder {
    public static void main(String[] arguments) {
        String addresses = Boolean.getBoolean("cured") ? "(mod n 45000)" : "n";
        Clojure.var("clojure.core", "load-string")
                .invoke("(def locate (memoize (fn [address] {:address address :tiles (long-array 80)})))"
                        + "(dotimes [n 200000]"
                        + "  (locate (str " + addresses + " \" High Street\"))"
                        + "  (when (zero? (mod n 60)) (Thread/sleep 10)))");
    }
}
