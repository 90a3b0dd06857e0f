/* Every command that reads a trace, on a small trace and a full one; seeking; and attach and inspect.
 * Usage: ./build.sh bench commands [FULL_TRACE]. Without a trace, the full one is made up: 2,000 sites, until it is
 * thinned. */
#include "collector/recording.h"
#include "tests/support/pretender.h"
#include "tests/support/puppet.h"

#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNS = 3, SEEKS = 200, FULL_SEGMENTS = 140 };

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

/* The middle time and the most memory of a few runs. */
static void measure(const char *arguments)
{
    double sum_s = 0;
    double least_s = INFINITY;
    double most_s = 0;
    long most_kb = 0;
    for (int run = 0; run < RUNS; run++) {
        const struct process *process = process_must(format("exec '%s' %s >/dev/null", OOMEN_PATH, arguments));
        sum_s += process->seconds;
        least_s = fmin(least_s, process->seconds);
        most_s = fmax(most_s, process->seconds);
        most_kb = process->usage.ru_maxrss > most_kb ? process->usage.ru_maxrss : most_kb;
    }
    printf(" %8.0f ms %5.0f MB", 1000 * (sum_s - least_s - most_s), (double)most_kb / 1024);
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

/* In a child, as our own size would count towards the peak of each program that we start. */
static void make_full_trace(const char *path)
{
    if (fork() == 0) {
        struct pretender *pretender =
            pretender_start(&(struct pretender_plan){.sinks.file = path, .sites = 2000, .leak_bytes_per_s = 7000});
        pretender_run_to_segment(pretender, FULL_SEGMENTS);
        pretender_run(pretender, 400);
        pretender_stop(pretender, true);
        _exit(0);
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    const char *full = argc > 1 ? realpath(argv[1], NULL) : "full.trace";
    if (!full)
        test_fail("there is no %s", argv[1]);
    scratch_enter();
    if (argc == 1)
        make_full_trace(full);
    struct process *leaking = puppet_start((struct jvm){.options = "file=small.trace"});
    puppet_do(leaking, "churn");
    process_send(leaking, "keep 100 8");
    process_finish(leaking);

    printf("%-28s %14.0f KB trace %11.0f MB trace\n", "", (double)file_size("small.trace") / 1024,
           (double)file_size(full) / (1 << 20));
    for (int i = 0; i < COUNT_OF(COMMANDS); i++) {
        printf("%-31s", COMMANDS[i]);
        measure(format("%s small.trace", COMMANDS[i]));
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
