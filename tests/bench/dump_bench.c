/* `oomen inspect` on heap dumps, beside VisualVM's heap library, which also checks its retained sizes.
 * Usage: ./build.sh bench dump [DUMP...]. Without dumps it makes its own. OOMEN_TEST_LONG=1 adds one of 10 GB. */
#include "collector/heap/heap_input.h"
#include "tests/support/cost.h"
#include "tests/support/workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void make_dump(const char *main, const char *flags)
{
    const struct jvm config = workload(main, flags);
    struct process *jvm = jvm_start(&config);
    process_wait_for(jvm, "ready");
    process_must(format("rm -f heap.hprof; '%s' %d GC.heap_dump \"$PWD/heap.hprof\"", jdk_tool("jcmd"), (int)jvm->pid));
    process_finish(jvm);
}

static double measure(const char *title, const char *dump)
{
    const double objects =
        json_number_at(oomen_json(format("inspect --json --save heap.graph '%s'", dump)), "strong_objects");
    const struct cost cost = oomen_cost(format("inspect '%s'", dump));
    printf(
        "%-12s %5.0f MB, %5.1f M objects: %5.2f s (%5.2f s of CPU), %4.0f MB, %2.0f bytes an object; saved in %.1f%%\n",
        title, (double)file_size(dump) / MB, objects / 1e6, cost.elapsed_s, cost.cpu_s, cost.peak_mb,
        cost.peak_mb * MB / objects, 100.0 * (double)file_size("heap.graph") / (double)file_size(dump));
    fflush(stdout);
    return cost.cpu_s;
}

static uint64_t *find_retained_bytes(const struct object_graph *graph)
{
    struct dominators dominators;
    struct first_paths paths;
    uint64_t *retained = calloc(graph->count, sizeof *retained);
    if (!retained || !dominators_find(graph, &dominators) || !first_paths_find(graph, &dominators, &paths))
        test_fail("out of memory");
    for (uint32_t i = paths.count; i-- > 0;)
        retained[dominators.of[paths.order[i]]] += retained[paths.order[i]] += graph_bytes(graph, paths.order[i]);
    dominators_free(&dominators);
    first_paths_free(&paths);
    return retained;
}

/* Classes and threads are left out, as oomen counts their statics and thread-locals as roots. */
static void compare_sizes(const char *dump, const char *listing)
{
    struct heap_input input;
    if (!heap_input_open(dump, &(struct heap_request){.wants_texts = true}, &input))
        test_fail("cannot read %s", dump);
    uint64_t *retained = find_retained_bytes(input.graph);
    int compared = 0;
    int close = 0;
    for (const char *line = listing; (line = strstr(line, "\nretained ")); line++) {
        char *rest;
        const double theirs = strtod(line + strlen("\nretained "), &rest);
        const uint32_t object = address_index_find(&input.dump->tables.addresses, strtoull(rest, &rest, 10));
        const char *name = format("%.*s", (int)strcspn(rest, "\n"), rest);
        if (strcmp(name, " java.lang.Class") == 0 || strstr(name, "Thread"))
            continue;
        const bool is_close = fabs((double)retained[object] / theirs - 1) < 0.01;
        compared++;
        close += is_close;
        if (!is_close)
            printf("  differs:%s retains %.0f bytes there, and %lu here\n", name, theirs, retained[object]);
    }
    printf("  of its %d largest objects, %d retain the same within 1%%\n", compared, close);
    free(retained);
    heap_input_close(&input);
}

static void compare_with_visualvm(const char *dump, double our_cpu_s)
{
    const char *jar = getenv("OOMEN_VISUALVM_JAR");
    if (!jar || file_size(jar) <= 0) {
        printf("  skipped VisualVM: set OOMEN_VISUALVM_JAR to its heap library\n");
        return;
    }
    struct process *theirs =
        process_start(format("rm -rf peer*; ln -s '%s' peer.hprof; exec '%s' -Xmx2g -cp '%s' '" SOURCE_DIR
                             "/tests/bench/VisualVmRetained.java' peer.hprof",
                             dump, jdk_tool("java"), jar));
    if (!process_finish_within(theirs, 3600) || theirs->status != 0)
        test_fail("VisualVM failed: %s", theirs->err);
    const double cpu_s = (double)theirs->usage.ru_utime.tv_sec + (double)theirs->usage.ru_stime.tv_sec;
    printf("  VisualVM: %.1f s (%.0f s of CPU, %.0f times as much)\n", printed_number(theirs, "seconds"), cpu_s,
           cpu_s / our_cpu_s);
    compare_sizes(dump, theirs->out);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (!(argv[i] = realpath(argv[i], NULL)))
            test_fail("a dump is missing");
    scratch_enter();
    for (int i = 1; i < argc; i++)
        compare_with_visualvm(argv[i], measure(basename(argv[i]), argv[i]));
    if (argc == 1) {
        /* With a long linked list, VisualVM does not finish in minutes. */
        make_dump("BigHeap", "-Xmx1g -Dscale=0.28 -Dlinks=0");
        compare_with_visualvm("heap.hprof", measure("maps", "heap.hprof"));
        make_dump("BigHeap", "-Xmx2g -Dscale=1");
        measure("maps", "heap.hprof");
        make_dump("BigHeap", "-Xmx4500m -Dscale=3");
        measure("maps", "heap.hprof");
        if (getenv("OOMEN_TEST_LONG")) {
            make_dump("BigHeap", "-Xmx10g -Dscale=8.4");
            measure("maps", "heap.hprof");
        }
        make_dump("Chain", "-Xmx1g -Dlinks=10000000");
        measure("one chain", "heap.hprof");
    }
    scratch_leave();
    return EXIT_SUCCESS;
}
