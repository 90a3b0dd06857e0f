#include "tests/support/cost.h"

#include "tests/support/process.h"

#include <math.h>

enum { RUNS = 3 };

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

struct cost oomen_cost(const char *arguments)
{
    struct cost cost = {INFINITY, INFINITY, 0};
    for (int run = 0; run < RUNS; run++) {
        const struct process *process = process_must(format("exec '%s' %s >/dev/null", OOMEN_PATH, arguments));
        cost.elapsed_s = fmin(cost.elapsed_s, process->seconds);
        cost.cpu_s = fmin(cost.cpu_s, seconds_of(process->usage.ru_utime) + seconds_of(process->usage.ru_stime));
        cost.peak_mb = fmax(cost.peak_mb, (double)process->usage.ru_maxrss / 1024);
    }
    return cost;
}
