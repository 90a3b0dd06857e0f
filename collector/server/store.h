/* The collector's directory: every run in it, live or ended, kept under a disk budget.
 *
 * The directory is the only state, so a restart loses nothing that was written. Only files that the collector named are
 * counted or deleted. Connected runs are never deleted; instead they share half the budget, by being thinned sooner. */
#ifndef OOMEN_COLLECTOR_SERVER_STORE_H
#define OOMEN_COLLECTOR_SERVER_STORE_H

#include "collector/server/run.h"

enum {
    STORE_MAX_RUNS = 100000,
    STORE_FRESH_S = 86400, /* for this long, a run that ended badly is listed above the healthy JVMs */
    STORE_REVIEW_S = 60,   /* how often every ended run's trace is looked for */
};

struct store {
    char *directory;
    int lock_fd;
    uint64_t budget_bytes;
    struct run *runs; /* by id */
    uint64_t used_bytes;
    uint64_t share_bytes; /* the most that a connected run may grow to */
    uint64_t deleted_runs;
    uint64_t tendings;
    bool said_too_small;
};

/* Creates and locks the directory, and lists its runs. NULL, after one line on stderr, on failure. */
struct store *store_open(const char *directory, uint64_t budget_bytes);
void store_close(struct store *store);

struct run *store_find(const struct store *store, uint64_t id);

/* The run with that id, added if it is new. NULL when out of memory. */
struct run *store_claim(struct store *store, uint64_t id);

/* Call it every second: it summarises some of the runs found at the start, and enforces the budget. */
void store_tend(struct store *store);

enum urgency { URGENCY_ENDED_WELL, URGENCY_OLD_TROUBLE, URGENCY_LIVE, URGENCY_FRESH_TROUBLE, URGENCY_LIVE_TROUBLE };

struct listed_run {
    struct run *run;
    enum run_state state;
    enum urgency urgency;
};

/* The runs that are connected or have a trace, up to date and most urgent first, ending in one with no run. The caller
 * frees the array. NULL when out of memory. */
struct listed_run *store_list(struct store *store);

#endif
