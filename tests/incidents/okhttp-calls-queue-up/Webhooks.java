import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

public class Webhooks {
    private static final boolean IS_CURED = Boolean.getBoolean("cured");
    private static final OkHttpClient CLIENT = new OkHttpClient.Builder().readTimeout(Duration.ZERO).build();
    private static final Callback IGNORE = new Callback() {
        @Override public void onFailure(Call call, IOException e) { }
        @Override public void onResponse(Call call, Response response) { response.close(); }
    };
    private static ServerSocket receiver;

    public static void main(String[] arguments) throws Exception {
        receiver = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        long began = System.nanoTime();
        for (int i = 0; i < 20_000; i++) {
            if (!IS_CURED || CLIENT.dispatcher().queuedCallsCount() < 7000) {
                Request.Builder request = new Request.Builder().url("http://127.0.0.1:" + receiver.getLocalPort());
                CLIENT.newCall(request.post(RequestBody.create(null, new byte[4000])).build()).enqueue(IGNORE);
            }
            Thread.sleep(Math.max(0, 18_000L * i / 20_000 - (System.nanoTime() - began) / 1_000_000));
        }
        System.exit(0);
    }
}
