/* What a walk costs a JVM with 2,000 threads that wait 150 frames deep: its peak memory, and its longest pause as the
 * JVM's own log has it. */
#include "tests/support/workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    static const char STOPPED[] = "threads were stopped: ";
    static const char TOTAL[] = "Total: ";
    scratch_enter();
    const char *log = jdk_version() == 8 ? "-XX:+PrintGCApplicationStoppedTime " : "-Xlog:safepoint";
    struct process *jvm = jvm_start(&(struct jvm){
        .main = "DeepThreads", .arguments = "2000 150", .flags = format("-Xmx256m -Xss256k -XX:+UseG1GC %s", log)});
    process_wait_for(jvm, "ready");
    sleep_ms(2000);
    const int64_t logged_bytes = file_size(jvm->out_path);
    process_must(format("echo 5 >/proc/%d/clear_refs", (int)jvm->pid)); /* resets the peak */
    const double before_mb = status_mb(jvm, "VmRSS");
    for (int i = 0; i < 5; i++)
        process_must(format("'%s' inspect --quick --json %d", OOMEN_PATH, (int)jvm->pid));

    const char *mark = jdk_version() <= 11 ? STOPPED : TOTAL;
    double longest_ms = 0;
    for (const char *at = process_out(jvm) + logged_bytes; (at = strstr(at, mark)); at++)
        longest_ms = fmax(longest_ms, strtod(at + strlen(mark), NULL) * (mark == STOPPED ? 1e3 : 1e-6));
    if (longest_ms == 0)
        test_fail("the JVM logged no pause");
    printf("JDK %d: %.1f MB more at the peak, and the longest pause of five walks was %.1f ms\n", jdk_version(),
           status_mb(jvm, "VmHWM") - before_mb, longest_ms);
    process_finish(jvm);
    scratch_leave();
    return 0;
}
