import static org.apache.spark.sql.functions.collect_list;
import static org.apache.spark.sql.functions.expr;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Spark in local mode. Usage: SparkJobs [skew | cache]; with neither, it repeats a small query as a workload. */
public class SparkJobs {
    public static void main(String[] args) {
        SparkSession spark = SparkSession.builder().master("local[2]").config("spark.ui.enabled", false)
                .config("spark.driver.bindAddress", "127.0.0.1").config("spark.driver.host", "127.0.0.1")
                .config("spark.local.dir", "out-spark").config("spark.log.level", "OFF")
                .config("spark.sql.shuffle.partitions", 4).getOrCreate();
        String job = args.length > 0 ? args[0] : "";
        if (job.equals("skew")) {
            // One customer has nearly every visit, and one task gathers them all.
            visits(spark, 6_000_000, 24).groupBy(expr("if(id % 10 = 0, id % 1000, 0)")).agg(collect_list("page").as("pages"))
                    .selectExpr("max(xxhash64(pages))").collectAsList();
        } else if (job.equals("cache")) {
            // More than fits, which Spark is built for: it spills to disk.
            Dataset<Row> cached = visits(spark, 8_000_000, 80).cache();
            for (int i = 0; i < 4; i++) {
                countByPrefix(cached);
            }
        } else {
            Dataset<Row> few = visits(spark, 20_000, 2);
            Rounds.run(() -> countByPrefix(few));
        }
        spark.stop();
    }

    private static Dataset<Row> visits(SparkSession spark, long count, int partitions) {
        return spark.range(0, count, 1, partitions).selectExpr("id", "md5(string(id)) as page");
    }

    private static void countByPrefix(Dataset<Row> visits) {
        visits.groupBy(expr("left(page, 2)")).count().collectAsList();
    }
}
