import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.processors.PublishProcessor;
import io.reactivex.rxjava3.schedulers.Schedulers;

public class PriceFeed {
    static final PublishProcessor<long[]> TICKS = PublishProcessor.create();

    public static void main(String[] arguments) throws InterruptedException {
        Flowable<long[]> ticks = Boolean.getBoolean("cured") ? TICKS.onBackpressureLatest() : TICKS.onBackpressureBuffer();
        ticks.observeOn(Schedulers.single()).subscribe(tick -> Thread.sleep(2));
        long began = System.nanoTime();
        for (int tick = 0; tick < 90_000; tick++) {
            TICKS.onNext(new long[130]);
            pace(tick, 90_000, began);
        }
    }

    static void pace(int step, int steps, long began) throws InterruptedException {
        Thread.sleep(Math.max(0, 30_000L * step / steps - (System.nanoTime() - began) / 1_000_000));
    }
}
