/* The CPU time and memory of the commands on a trace of the usual size and on one of ten times that, in each way that a
 * trace can be large. Usage: ./build.sh bench scaling. `bench collector 100` and `1000` do the same for connections. */
#include "tests/support/cost.h"
#include "tests/support/harness.h"
#include "tests/support/shapes.h"

#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *title;
    struct shape usual;
    struct shape tenfold;
} DIMENSIONS[] = {
    {"1,000 and 10,000 sites", {1000, 30, 60}, {10000, 30, 60}},
    {"stacks of 30 and 300 frames", {1000, 30, 60}, {1000, 300, 60}},
    {"names of 60 and 600 bytes", {1000, 30, 60}, {1000, 30, 600}},
    {"2,000 and 20,000 threads", {1, 30, 60, 2000}, {1, 30, 60, 20000}},
};

static void compare(const char *title)
{
    static const char *const COMMANDS[] = {"report",        "report --json",   "report --html -", "replay --json",
                                           "diff --from 0", "export -f pprof", "export -f jsonl"};
    printf("%s\n", title);
    for (int i = 0; i < COUNT_OF(COMMANDS); i++) {
        const struct cost usual = oomen_cost(format("%s usual.trace", COMMANDS[i]));
        const struct cost tenfold = oomen_cost(format("%s tenfold.trace", COMMANDS[i]));
        printf("  %-18s %6.0f ms to %6.0f ms (x%4.1f)   %4.0f MB to %4.0f MB (x%4.1f)\n", COMMANDS[i],
               1000 * usual.cpu_s, 1000 * tenfold.cpu_s, tenfold.cpu_s / usual.cpu_s, usual.peak_mb, tenfold.peak_mb,
               tenfold.peak_mb / usual.peak_mb);
        fflush(stdout);
    }
}

int main(void)
{
    scratch_enter();
    for (int i = 0; i < COUNT_OF(DIMENSIONS); i++) {
        shape_write("usual.trace", DIMENSIONS[i].usual);
        shape_write("tenfold.trace", DIMENSIONS[i].tenfold);
        compare(DIMENSIONS[i].title);
    }
    const char *real = shape_record_jvm();
    shape_stretch(real, "usual.trace", 64 << 20);
    shape_stretch(real, "tenfold.trace", 640 << 20);
    compare("64 and 640 MB of a busy JVM");
    scratch_leave();
    return EXIT_SUCCESS;
}
