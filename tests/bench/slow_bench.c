/* Healthy and leaking services at the pace of production, side by side: each warning against what really happened.
 * Usage: slow_bench [MINUTES] */
#include "tests/support/jvm.h"

#include <stdio.h>
#include <stdlib.h>

static const struct story {
    const char *name;
    const char *truth;
    int warnings_allowed; /* of a healthy one */
} STORIES[] = {
    {"cache", "healthy: a bounded cache fills 70% of the heap", 0},
    {"job", "healthy: a job takes the heap to 75%, six times", 1},
    {"leak", "leaking, behind sessions that ebb and flow", -1},
};
static const int COLLECTORS[] = {GC_G1, GC_PARALLEL, GC_Z};

/* False if the run raised a needless alarm, or failed without one. */
static bool print_run(const struct story *story, int gc, const struct process *jvm)
{
    const json_t *report = oomen_json(format("report --json %s-%s.trace", story->name, GC_NAMES[gc]));
    const json_t *failure = json_at(report, "failures.0");
    const double ended_s = failure ? json_number_at(failure, "at_s") : json_number_at(report, "duration_s");
    const char *owner = json_string_value(json_at(report, "verdict.suspects.0.owner.field"));
    printf("%-8s %s; %s at %.0f s; verdict %s, owner %s\n", GC_NAMES[gc], story->truth, failure ? "failed" : "ended",
           ended_s, json_text_at(report, "verdict.pattern"), owner ? owner : "none");
    int warnings = 0;
    bool was_foretold = false;
    for (size_t i = 0; i < json_array_size(json_at(report, "alerts")); i++) {
        const json_t *alert = json_array_get(json_at(report, "alerts"), i);
        const double at_s = json_number_at(alert, "at_s");
        if (strcmp(json_text_at(alert, "level"), "warning") != 0)
            continue;
        warnings++;
        was_foretold |=
            !json_is_number(json_at(alert, "cleared_at_s")) || json_number_at(alert, "cleared_at_s") >= ended_s;
        printf("         warned at %.0f s of %.0f s left", at_s, json_number_value(json_at(alert, "seconds_left")));
        if (failure)
            printf(", and there were %.0f s", ended_s - at_s);
        else if (json_is_number(json_at(alert, "cleared_at_s")))
            printf(", and cleared it at %.0f s", json_number_at(alert, "cleared_at_s"));
        printf("\n");
    }
    /* A collector may leave a healthy service too little room, and then that is to be foretold like any failure. */
    return story->warnings_allowed < 0 || failure ? failure && was_foretold
                                                  : jvm->status == 0 && warnings <= story->warnings_allowed;
}

int main(int argc, char **argv)
{
    const int seconds = 60 * (argc > 1 ? (int)strtol(argv[1], NULL, 10) : 60);
    struct process *jvms[COUNT_OF(STORIES)][COUNT_OF(COLLECTORS)];
    scratch_enter();
    for (int story = 0; story < COUNT_OF(STORIES); story++) {
        for (int i = 0; i < COUNT_OF(COLLECTORS); i++) {
            jvms[story][i] = jvm_start(&(struct jvm){
                .main = "SlowService",
                .sources = "bench/SlowService.java",
                .classpath = "/usr/share/java/caffeine.jar",
                .flags = format("-Xmx128m -XX:+ExitOnOutOfMemoryError %s", jdk_gc_flags(COLLECTORS[i])),
                .options = format("file=%s-%s.trace", STORIES[story].name, GC_NAMES[COLLECTORS[i]]),
                .arguments = format("%s %d", STORIES[story].name, seconds),
            });
        }
    }
    int right = 0;
    for (int story = 0; story < COUNT_OF(STORIES); story++) {
        for (int i = 0; i < COUNT_OF(COLLECTORS); i++) {
            process_finish_within(jvms[story][i], seconds + 60);
            right += print_run(&STORIES[story], COLLECTORS[i], jvms[story][i]);
        }
    }
    printf("%d of %d runs were warned of as they should be\n", right, COUNT_OF(STORIES) * COUNT_OF(COLLECTORS));
    if (right < COUNT_OF(STORIES) * COUNT_OF(COLLECTORS))
        test_fail("some warnings were needless or missing");
    scratch_leave();
    return 0;
}
