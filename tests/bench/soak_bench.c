/* Tomcat and H2 under load for a long time: is the agent's memory flat, the trace under its cap, and the log silent?
 * Usage: soak_bench [MINUTES] */
#include "tests/support/workloads.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAXSIZE_BYTES = 1 << 20, READINGS = 6 };

/* The agent's static tables, which smaps lists just after its file, and the whole process. */
static void print_memory(const struct process *jvm, double elapsed_s)
{
    const char *command =
        "awk '/liboomen/ { left = 2 } /^Rss:/ && left-- > 0 { kb += $2 } END { print kb }' /proc/%d/smaps";
    printf("%6.0f s  agent's code and tables %5.2f MiB  process %6.1f MiB  trace %4.0f KiB\n", elapsed_s,
           strtod(process_must(format(command, (int)jvm->pid))->out, NULL) / 1024, status_mb(jvm, "VmRSS"),
           (double)file_size("run.trace") / 1024);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    const int seconds = 60 * (argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1);
    scratch_enter();
    struct jvm config =
        workload("TomcatLoad", format("-Xms256m -Xmx256m -XX:+AlwaysPreTouch -Dh2=true -Dseconds=%d", seconds + 5));
    config.no_agent = false;
    config.options = format("file=run.trace,maxsize=%d", MAXSIZE_BYTES);
    struct process *jvm = jvm_start(&config);
    for (int reading = 1; reading <= READINGS; reading++) {
        sleep_ms(1000U * (unsigned)seconds / READINGS);
        print_memory(jvm, now_s() - jvm->began_s);
    }
    process_finish(jvm);
    const json_t *report = oomen_json("report --json run.trace");
    printf("status %d, %d lines from the agent, %zu alerts, %.0f dropped, verdict %s\n", jvm->status,
           text_count(jvm->err, "[oomen]"), json_array_size(json_at(report, "alerts")),
           json_number_at(report, "dropped"), json_text_at(report, "verdict.pattern"));
    if (jvm->status != 0 || strstr(jvm->err, "[oomen]") || file_size("run.trace") > MAXSIZE_BYTES)
        test_fail("the soak failed: %s", jvm->err);
    scratch_leave();
    return 0;
}
