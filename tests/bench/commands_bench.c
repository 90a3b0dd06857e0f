/* Every command that reads a trace, on a small trace and a full one; seeking; and attach and inspect.
 * Usage: ./build.sh bench commands [FULL_TRACE]. Without a trace, the full one is the small one, stretched. */
#include "collector/recording.h"
#include "tests/support/cost.h"
#include "tests/support/puppet.h"
#include "tests/support/shapes.h"

#include <math.h>
#include <stdlib.h>

enum { SEEKS = 200 };

static const char *const COMMANDS[] = {
    "report",
    "report --json",
    "report --html -",
    "replay --at -5s",
    "replay --at -5s --json",
    "top",
    "diff --from 1s",
    "export --format pprof",
    "export --format collapsed",
    "export --format perfetto",
    "export --format csv",
    "export --format jsonl",
};

static void measure(const char *arguments)
{
    const struct cost cost = oomen_cost(arguments);
    printf(" %8.0f ms %5.0f MB", 1000 * cost.elapsed_s, cost.peak_mb);
    fflush(stdout);
}

static void measure_seeks(const char *path)
{
    struct recording *whole = recording_open(path);
    const uint64_t end_us = recording_end_us(whole);
    uint64_t seed = 1;
    double sum_s = 0;
    double most_s = 0;
    for (int i = 0; i < SEEKS; i++) {
        const double began_s = now_s();
        struct recording *recording = recording_open(path);
        model_free(recording_load(recording, end_us / 1000 * random_below(&seed, 1001)));
        recording_close(recording);
        sum_s += now_s() - began_s;
        most_s = fmax(most_s, now_s() - began_s);
    }
    printf("\nOpening the full trace and seeking to %d random moments: mean %.1f ms, worst %.1f ms\n", SEEKS,
           1000 * sum_s / SEEKS, 1000 * most_s);
}

int main(int argc, char **argv)
{
    const char *full = argc > 1 ? realpath(argv[1], NULL) : "full.trace";
    if (!full)
        test_fail("there is no %s", argv[1]);
    scratch_enter();
    const char *small = shape_record_jvm();
    if (argc == 1)
        shape_stretch(small, full, 64 << 20);

    printf("%-28s %14.0f KB trace %11.0f MB trace\n", "", (double)file_size(small) / 1024,
           (double)file_size(full) / (1 << 20));
    for (int i = 0; i < COUNT_OF(COMMANDS); i++) {
        printf("%-31s", COMMANDS[i]);
        measure(format("%s %s", COMMANDS[i], small));
        measure(format("%s '%s'", COMMANDS[i], full));
        printf("\n");
    }

    struct process *running = puppet_start((struct jvm){.no_agent = true, .flags = "-Xmx512m"});
    puppet_do(running, "keep 256 1000");
    printf("\n%-31s %8.0f ms\n", "attach",
           1000 * process_must(format("exec '%s' attach %d", OOMEN_PATH, running->pid))->seconds);
    printf("%-31s", "inspect, 256 MB live");
    measure(format("inspect %d", running->pid));
    printf("\n");
    process_finish(running);

    measure_seeks(full);
    scratch_leave();
    return EXIT_SUCCESS;
}
