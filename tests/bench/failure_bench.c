/* Large heaps that fail, one JVM at a time: whether the verdict names the owner, and what that costs the JVM.
 * Usage: failure_bench [GB...] */
#include "tests/support/workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLOW_LEAK_S = 40, PATIENT_S = 600, LARGEST_DUMP_GB = 4 };

static const int COLLECTORS[] = {GC_G1, GC_PARALLEL, GC_Z};

static double longest_hold_s(void)
{
    const json_t *walks = records_of("run.trace", "walk");
    double longest_us = 0;
    for (size_t i = 0; i < json_array_size(walks); i++)
        longest_us = fmax(longest_us, json_number_value(json_at(json_array_get(walks, i), "pause_us")));
    return longest_us / 1e6;
}

static bool has_been_held(void)
{
    return file_size("run.trace") > 0 && json_find(records_of("run.trace", "walk"), "\"held_still\":true");
}

/* A verdict on thrashing that came before its walk is followed by another, so it is the last that counts. */
static bool await_owner(struct process *jvm)
{
    for (int waited_s = 0; waited_s < PATIENT_S && !process_has_ended(jvm); waited_s++) {
        const bool is_over = strstr(process_err(jvm), "[oomen] verdict:") && has_been_held();
        sleep_ms(1000);
        if (is_over)
            break;
    }
    const char *last = "";
    for (const char *at = process_err(jvm); (at = strstr(at, "[oomen] verdict:")); at++)
        last = at;
    return strstr(format("%.*s", (int)strcspn(last, "\n"), last), "BigLeak.RECEIPTS");
}

static bool fail_once(int gigabytes, int gc, int leak_s)
{
    struct jvm config = workload("BigLeak", format("-Xms%dg -Xmx%dg -XX:+AlwaysPreTouch -XX:+StartAttachListener %s",
                                                   gigabytes, gigabytes, jdk_gc_flags(gc)));
    config.no_agent = false;
    config.arguments = format("%d", leak_s);
    process_must("rm -f run*.trace");
    struct process *jvm = jvm_start(&config);
    const bool is_right = await_owner(jvm);

    process_send(jvm, "stop");
    const double extra_mb = status_mb(jvm, "VmHWM") - status_mb(jvm, "VmRSS");
    printf("%2d GB %-8s %-4s owner %-5s %s, held %5.2f s, %4.0f MB more", gigabytes, GC_NAMES[gc],
           leak_s ? "slow" : "fast", is_right ? "right" : "WRONG",
           strstr(process_err(jvm), "[oomen] warning:") ? "warned" : "not warned", longest_hold_s(), extra_mb);
    if (gigabytes <= LARGEST_DUMP_GB && !leak_s)
        printf("; a heap dump takes %.1f s", process_must(format("'%s' %d GC.heap_dump -all \"$PWD/dump\" && rm dump",
                                                                 jdk_tool("jcmd"), (int)jvm->pid))
                                                 ->seconds);
    printf("\n%s", is_right ? "" : process_err(jvm));
    fflush(stdout);
    process_kill(jvm, SIGKILL);
    return is_right;
}

int main(int argc, char **argv)
{
    static const char *const usual_sizes[] = {"1", "4", "16"};
    bool are_right = true;
    scratch_enter();
    for (int size = 0; size < (argc > 1 ? argc - 1 : COUNT_OF(usual_sizes)); size++) {
        const int gigabytes = (int)strtol(argc > 1 ? argv[size + 1] : usual_sizes[size], NULL, 10);
        for (int i = 0; i < 2 * COUNT_OF(COLLECTORS); i++)
            are_right &= fail_once(gigabytes, COLLECTORS[i / 2], i % 2 * (int)(SLOW_LEAK_S * sqrt(gigabytes)));
    }
    if (!are_right)
        test_fail("some verdicts did not name the owner");
    scratch_leave();
    return 0;
}
