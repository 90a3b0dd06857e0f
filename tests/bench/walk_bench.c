/* `oomen inspect` beside the JDK's own ways to the same answer, on tests/workloads/BigHeap.java.
 * Pauses are the longest in the JVM's safepoint log while each ran. Usage: walk_bench [GB] */
#include "tests/support/workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *measure(const char *name, const char *command)
{
    const int64_t logged_bytes = file_size("safepoints");
    const struct process *tool = process_must(command);
    double longest_ns = 0;
    for (const char *at = file_read("safepoints", NULL) + logged_bytes; (at = strstr(at, "Total: ")); at++)
        longest_ns = fmax(longest_ns, strtod(at + strlen("Total: "), NULL));
    printf("  %-28s pause %9.2f ms   answer %6.2f s\n", name, longest_ns / 1e6, tool->seconds);
    fflush(stdout);
    return tool->out;
}

/* The histogram's lines are: rank, objects, bytes, class. */
static void compare_totals(const json_t *answer, const char *histogram)
{
    static const char *const classes[][2] = {{"byte[]", " [B "},
                                             {"java.util.HashMap$Node", " java.util.HashMap$Node "},
                                             {"BigHeap$Session", " BigHeap$Session\n"},
                                             {"java.lang.String", " java.lang.String "},
                                             {"long[]", " [J "}};
    double worst = 0;
    for (int i = 0; i < COUNT_OF(classes); i++) {
        const char *bytes = strstr(histogram, classes[i][1]);
        while (*bytes == ' ')
            bytes--;
        while (*bytes != ' ')
            bytes--;
        const json_t *ours = json_find(json_at(answer, "classes"), format("\"class\":\"%s\"", classes[i][0]));
        worst = fmax(worst, fabs(json_number_at(ours, "bytes") / strtod(bytes, NULL) - 1));
    }
    printf("  five large classes differ from the histogram by at most %.3f%%\n", 100 * worst);
}

static struct process *start_heap(int gigabytes, const char *more_flags)
{
    const struct jvm config = workload(
        "BigHeap", format("-Xms%dg -Xmx%dg -XX:+UseG1GC -Dscale=%d -Xlog:safepoint:file=safepoints::filecount=0 %s",
                          gigabytes * 3 / 2 + 1, gigabytes * 3 / 2 + 1, gigabytes, more_flags));
    struct process *jvm = jvm_start(&config);
    process_wait_for(jvm, "ready");
    return jvm;
}

static void bench_heap(int gigabytes)
{
    struct process *jvm = start_heap(gigabytes, "");
    const char *jcmd = format("'%s' %d", jdk_tool("jcmd"), (int)jvm->pid);
    printf("%d GB live\n", gigabytes);
    process_must(format("echo 5 >/proc/%d/clear_refs", (int)jvm->pid)); /* resets the peak */
    const double before_mb = status_mb(jvm, "VmRSS");
    const char *answer = NULL;
    for (int i = 0; i < 3; i++)
        answer = measure("oomen inspect --quick", format("'%s' inspect --quick --json %d", OOMEN_PATH, (int)jvm->pid));
    measure("oomen inspect", format("'%s' inspect %d", OOMEN_PATH, (int)jvm->pid));
    const double extra_mb = status_mb(jvm, "VmHWM") - before_mb;
    printf("  it took %.0f MB more, %.1f%% of the live heap\n", extra_mb, extra_mb / 10.24 / gigabytes);
    compare_totals(json_loads(answer, 0, NULL), measure("GC.class_histogram", format("%s GC.class_histogram", jcmd)));
    if (gigabytes > 1) {
        process_finish(jvm);
        return;
    }
    measure("GC.heap_dump", format("%s GC.heap_dump \"$PWD/dump\" && rm dump", jcmd));
    process_finish(jvm);
    jvm = start_heap(gigabytes, "-XX:StartFlightRecording=name=all,settings=profile");
    measure("JFR path-to-gc-roots", format("'%s' %d JFR.dump name=all filename=roots.jfr path-to-gc-roots=true",
                                           jdk_tool("jcmd"), (int)jvm->pid));
    process_finish(jvm);
}

int main(int argc, char **argv)
{
    scratch_enter();
    bench_heap(argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1);
    scratch_leave();
    return 0;
}
