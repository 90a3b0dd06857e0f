import java.util.Date;
import java.util.Properties;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.Scheduler;
import org.quartz.TriggerBuilder;
import org.quartz.impl.StdSchedulerFactory;

public class Reminders implements Job {
    @Override
    public void execute(JobExecutionContext context) {}

    public static void main(String[] arguments) throws Exception {
        Properties settings = new Properties();
        settings.put("org.quartz.threadPool.threadCount", "2");
        Scheduler scheduler = new StdSchedulerFactory(settings).getScheduler();
        scheduler.start();
        long began = System.nanoTime();
        for (int id = 0; id < 30_000; id++) {
            scheduler.scheduleJob(
                    JobBuilder.newJob(Reminders.class)
                            .usingJobData("text", ("Your order " + id).repeat(120))
                            .storeDurably(!Boolean.getBoolean("cured"))
                            .build(),
                    TriggerBuilder.newTrigger().startAt(new Date(System.currentTimeMillis() + 5000)).build());
            pace(id, 30_000, began);
        }
        scheduler.shutdown();
    }

    static void pace(int step, int steps, long began) throws InterruptedException {
        Thread.sleep(Math.max(0, 30_000L * step / steps - (System.nanoTime() - began) / 1_000_000));
    }
}
