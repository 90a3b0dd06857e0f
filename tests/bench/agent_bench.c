/* What the agent costs, beside JFR and async-profiler. Each repeat runs every tool once, in turn, and a tool is
 * compared with the run without one in the same repeat. Figures are medians, then the lowest and the highest.
 *
 * Usage: agent_bench [PART [REPEATS]]. OOMEN_ASYNC_PROFILER names async-profiler's library. */
#include "tests/support/workloads.h"

#include <stdio.h>
#include <stdlib.h>

enum { REPEATS_MAX = 64, PLAIN_WORKLOADS = 7 };
enum tool { NONE, OOMEN, IDLER, JFR, JFR_PROFILE, PROFILER, PROFILER_MIXED, TOOL_COUNT };

static const char *const TOOL_NAMES[] = {"no agent",
                                         "oomen",
                                         "an empty sampler",
                                         "JFR default",
                                         "JFR profile",
                                         "async-profiler live",
                                         "async-profiler mixed"};
static int repeats = 3;

#define HEAP "-Xms512m -Xmx512m -XX:+UseG1GC -XX:+AlwaysPreTouch "
#define STOPWATCH "-agentpath:" NATIVE_DIR "/libstopwatch.so "

static const struct {
    const char *name, *main, *flags;
} WORKLOADS[] = {
    {"storm", "AllocStorm", "-Dseconds=6"},
    {"Jackson", "JacksonRoundTrip", "-Dseconds=5"},
    {"H2", "H2Mix", "-Dseconds=6"},
    {"javac", "JavacLoop", "-Dseconds=8 -Dsources=" SOURCE_DIR "/tests/java"},
    {"Tomcat", "TomcatLoad", "-Dseconds=8"},
    {"ZooKeeper", "ZooKeeperLoad", "-Dseconds=8"},
    {"Spark", "SparkJobs", "-Dseconds=12"},
    {"storm in 64 MB", "AllocStorm", "-Dseconds=6 -Xms64m -Xmx64m"},
    {"8 storms", "AllocStorm", "-Dseconds=4 -Dthreads=8"},
};

/* NULL if the tool is not to be had. */
static const char *tool_flags(enum tool tool, const char *oomen_options)
{
    const char *profiler = getenv("OOMEN_ASYNC_PROFILER");
    if (tool == OOMEN)
        return format("-agentpath:%s=file=out%s", AGENT_PATH, oomen_options);
    if (tool == IDLER)
        return "-agentpath:" NATIVE_DIR "/libidler.so";
    if (tool == JFR || tool == JFR_PROFILE)
        return format("-XX:StartFlightRecording=filename=out,settings=%s", tool == JFR ? "default" : "profile");
    if (tool >= PROFILER && profiler)
        return format("-agentpath:%s=start,alloc=512k,live,jfr,file=out%s", profiler,
                      tool == PROFILER ? "" : ",features=mixed");
    return tool == NONE ? "" : NULL;
}

static struct process *start(const char *main, const char *flags)
{
    process_must("rm -rf out*");
    const struct jvm jvm = workload(main, flags);
    return jvm_start(&jvm);
}

static const struct process *run(const char *main, const char *flags)
{
    const struct process *jvm = process_finish(start(main, flags));
    if (jvm->status != 0)
        test_fail("%s failed: %s%s", jvm->command, jvm->out, jvm->err);
    return jvm;
}

struct series {
    int count;
    double values[REPEATS_MAX];
};

static void add(struct series *series, double value)
{
    int at = series->count++;
    for (; at > 0 && series->values[at - 1] > value; at--)
        series->values[at] = series->values[at - 1];
    series->values[at] = value;
}

static void print_row(const char *what, const char *unit, const struct series by_tool[TOOL_COUNT])
{
    printf("%s, %s\n", what, unit);
    for (int tool = 0; tool < TOOL_COUNT; tool++) {
        const struct series *it = &by_tool[tool];
        if (it->count > 0)
            printf("  %-22s %8.2f  (%.2f to %.2f)\n", TOOL_NAMES[tool],
                   (it->values[(it->count - 1) / 2] + it->values[it->count / 2]) / 2, it->values[0],
                   it->values[it->count - 1]);
    }
    fflush(stdout);
}

#define FOR_EACH_RUN(tool, rounds)                                                                                     \
    for (int turn = 0, (tool) = NONE; turn < (rounds)*TOOL_COUNT; (tool) = ++turn % TOOL_COUNT)                        \
        if (tool_flags(tool, ""))

static double peak_mb(const struct process *jvm)
{
    return (double)jvm->usage.ru_maxrss / 1024;
}

static void bench_start(void)
{
    struct series delay[TOOL_COUNT] = {0};
    struct series memory[TOOL_COUNT] = {0};
    const struct process *base = run("Hello", "");
    FOR_EACH_RUN (tool, 3 * repeats) {
        const struct process *jvm = run("Hello", tool_flags(tool, ""));
        base = tool == NONE ? jvm : base;
        add(&delay[tool], 1000 * (jvm->seconds - (tool == NONE ? 0 : base->seconds)));
        add(&memory[tool], peak_mb(jvm) - (tool == NONE ? 0 : peak_mb(base)));
    }
    print_row("Hello, start to exit", "ms, and each tool's extra", delay);
    print_row("Hello, peak resident", "MiB, and each tool's extra", memory);
}

static void bench_samples(void)
{
    for (int i = 0; i < COUNT_OF(WORKLOADS); i++) {
        struct series times[TOOL_COUNT] = {0};
        FOR_EACH_RUN (tool, repeats)
            if (tool == OOMEN || tool == PROFILER_MIXED)
                add(&times[tool],
                    printed_number(run(WORKLOADS[i].main, format(HEAP STOPWATCH "%s %s", WORKLOADS[i].flags,
                                                                 tool_flags(tool, ",interval=512k"))),
                                   "sample_ns") /
                        1000);
        print_row(format("%s, in the callback at 512 KiB", WORKLOADS[i].name), "µs a sample", times);
    }
}

/* Whole runs differ by more than a good tool costs, so each is switched on and off inside one JVM. With no agent the
 * switch does nothing, and what is left is the method's error. oomen's own threads run on through both sides. */
static void bench_throughput(void)
{
    for (int i = 0; i < COUNT_OF(WORKLOADS) - 1; i++) { /* storms on more threads than cores have no steady round */
        printf("%s, throughput lost, %% (two standard errors)\n", WORKLOADS[i].name);
        FOR_EACH_RUN (tool, 1) {
            if (tool != OOMEN && tool != JFR && (tool != NONE || i > 0))
                continue;
            const struct process *jvm =
                run(WORKLOADS[i].main, format(HEAP STOPWATCH "%s -Dpaired=%s -Dpairing=%d %s", WORKLOADS[i].flags,
                                              tool == JFR ? "jfr" : "jvmti", 8 * repeats, tool_flags(tool, "")));
            printf("  %-22s %8.2f  (%.2f)", TOOL_NAMES[tool], printed_number(jvm, "lost_ppm") / 1e4,
                   2 * printed_number(jvm, "error_ppm") / 1e4);
            if (tool == OOMEN)
                printf("  and its own threads take %.2f%% of a core, and %.0f µs a pause",
                       printed_number(jvm, "threads_ppm") / 1e4, printed_number(jvm, "pause_ns") / 1000);
            printf("\n");
            fflush(stdout);
        }
    }
}

/* A leak of two fifths of the heap makes oomen walk it meanwhile. */
static void bench_latency(void)
{
    static const char *const servers[][2] = {{"Tomcat", "TomcatLoad"}, {"ZooKeeper", "ZooKeeperLoad"}};
    static const char *const figures[][3] = {{"latency_990000_us", "99th percentile", "µs"},
                                             {"latency_999000_us", "99.9th percentile", "µs"},
                                             {"latency_1000000_us", "slowest request", "µs"},
                                             {"round_ns", "200 requests, median", "ns"}};
    for (int i = 0; i < COUNT_OF(servers); i++) {
        struct series rows[COUNT_OF(figures)][TOOL_COUNT] = {0};
        FOR_EACH_RUN (tool, repeats) {
            if (tool != NONE && tool != OOMEN && tool != JFR)
                continue;
            const struct process *jvm =
                run(servers[i][1], format(HEAP "-Dseconds=16 -Dleak=40 -Dlatency=true %s", tool_flags(tool, "")));
            for (int figure = 0; figure < COUNT_OF(figures); figure++)
                add(&rows[figure][tool], printed_number(jvm, figures[figure][0]));
            if (tool == OOMEN)
                printf("%s: %zu walks\n", servers[i][0], json_array_size(records_of("out", "walk")));
        }
        for (int figure = 0; figure < COUNT_OF(figures); figure++)
            print_row(format("%s, %s", servers[i][0], figures[figure][1]), figures[figure][2], rows[figure]);
    }
}

static void bench_peak(const char *what, const char *main, const char *flags)
{
    struct series memory[TOOL_COUNT] = {0};
    double base_mb = 0;
    FOR_EACH_RUN (tool, repeats) {
        if (tool == JFR_PROFILE || tool == PROFILER)
            continue;
        const double mb = peak_mb(run(main, format("%s %s", flags, tool_flags(tool, ""))));
        base_mb = tool == NONE ? mb : base_mb;
        add(&memory[tool], mb - (tool == NONE ? 0 : base_mb));
    }
    print_row(format("%s, peak resident", what), "MiB, and each tool's extra", memory);
}

static void bench_memory(void)
{
    for (int i = 0; i < PLAIN_WORKLOADS; i++)
        bench_peak(WORKLOADS[i].name, WORKLOADS[i].main, format(HEAP "%s", WORKLOADS[i].flags));
}

/* With no walks, which would count what the samples only estimate. */
static void bench_accuracy(void)
{
    for (int i = 0; i < COUNT_OF(WORKLOADS); i++) {
        struct series errors[TOOL_COUNT] = {0};
        for (int run_number = 0; run_number < repeats; run_number++) {
            const struct process *jvm = run(WORKLOADS[i].main, format(HEAP "%s -Dleak=20 %s", WORKLOADS[i].flags,
                                                                      tool_flags(OOMEN, ",holders=off")));
            const json_t *site =
                json_find(json_at(oomen_json("report --json out"), "sites"), "\"stack\":[\"Rounds.leak:");
            add(&errors[OOMEN], 100 * (json_number_at(site, "live_bytes") / printed_number(jvm, "leaked_bytes") - 1));
        }
        print_row(format("%s, error in the size of a leak of a fifth of the heap", WORKLOADS[i].name), "%", errors);
    }
}

/* 100 MiB a second, of which 1 is kept. */
#define STEADY HEAP "-Dmbps=1 -Dchurn=100 "

static void bench_threads(void)
{
    bench_peak("2,000 threads", "Leak", STEADY "-Dthreads=2000 -Dstop=5000");
}

/* A short run's file is taken from a long one's, to leave out the fixed part. */
static void bench_trace(void)
{
    enum { SHORT_S = 5, LONG_S = 35 };
    struct series written[TOOL_COUNT] = {0};
    FOR_EACH_RUN (tool, 1) {
        if (tool != OOMEN && tool != JFR && tool != PROFILER_MIXED)
            continue;
        run("Leak", format(STEADY "-Dstop=%d000 %s", SHORT_S, tool_flags(tool, "")));
        const int64_t short_bytes = file_size("out");
        run("Leak", format(STEADY "-Dstop=%d000 %s", LONG_S, tool_flags(tool, "")));
        add(&written[tool], (double)(file_size("out") - short_bytes) / 1e6 * 60 / (LONG_S - SHORT_S));
    }
    print_row("Written at 100 MiB/s", "MB a minute", written);
}

static void bench_idle(void)
{
    enum { SETTLE_S = 5, WINDOW_S = 15 };
    struct process *jvm = start("BigHeap", format("-Dscale=0.01 %s", tool_flags(OOMEN, "")));
    sleep_ms(1000 * SETTLE_S);
    const double before_s = agent_cpu_s(jvm);
    sleep_ms(1000 * WINDOW_S);
    printf("Idle JVM: oomen's threads take %.3f%% of a core\n", 100 * (agent_cpu_s(jvm) - before_s) / WINDOW_S);
    process_finish(jvm);
    const char *flags = "-Xms2g -Xmx2g -XX:+UseG1GC -XX:G1HeapRegionSize=1m -Xmn64m -Dseconds=3 " STOPWATCH;
    printf("2,048 regions: %.1f µs a pause in the GC callbacks\n",
           printed_number(run("AllocStorm", format("%s%s", flags, tool_flags(OOMEN, ""))), "pause_ns") / 1000);
}

/* The time of one of the things that a round does, with no agent, with oomen and with an empty sampler. */
static void bench_each(const char *what, const char *main, double per_round)
{
    struct series times[TOOL_COUNT] = {0};
    FOR_EACH_RUN (tool, repeats)
        if (tool <= IDLER)
            add(&times[tool],
                printed_number(run(main, format("-Xmx512m -Dseconds=2 %s", tool_flags(tool, ""))), "round_ns") /
                    per_round);
    print_row(what, "ns", times);
}

static void bench_hooks(void)
{
    bench_each("A malloc and its free, with the hooks armed", "MallocLoop", 1e6);
    run("MallocLoop", format("-Xmx512m -Dseconds=2 %s", tool_flags(OOMEN, "")));
    ASSERT_HAS(json_shown(records_of("out", "names")), "Java_MallocLoop_pairs");
    if (jdk_version() >= 21)
        bench_each("A virtual thread's life", "VirtualThreads", 1e4);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"start", bench_start},    {"samples", bench_samples},   {"throughput", bench_throughput},
                 {"memory", bench_memory},  {"accuracy", bench_accuracy}, {"threads", bench_threads},
                 {"trace", bench_trace},    {"idle", bench_idle},         {"hooks", bench_hooks},
                 {"latency", bench_latency}};
    repeats = argc > 2 ? (int)strtol(argv[2], NULL, 10) : repeats;
    if (repeats < 1 || repeats > REPEATS_MAX / 3)
        test_fail("the repeats are from 1 to %d", REPEATS_MAX / 3);
    scratch_enter();
    printf("JDK %d%s\n", jdk_version(),
           tool_flags(PROFILER, "") ? "" : "; set OOMEN_ASYNC_PROFILER to compare with async-profiler");
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (argc < 2 || strcmp(argv[1], parts[i].name) == 0)
            parts[i].run();
    scratch_leave();
    return 0;
}
