/* A made-up JVM that records through the agent's real sinks and the real model, as fast as it is asked to.
 *
 * It gives tests and benchmarks hours of trace in a moment, with figures that are known exactly. */
#ifndef OOMEN_TESTS_SUPPORT_PRETENDER_H
#define OOMEN_TESTS_SUPPORT_PRETENDER_H

#include "agent/sinks/sinks.h"

enum {
    PRETENDER_PID = 4711,
    PRETENDER_HEAP_LIMIT_BYTES = 1 << 30,
    PRETENDER_HEAP_BASE_BYTES = 64 << 20, /* in use at second 0, to which each second adds the leak */
    PRETENDER_START_EPOCH_S = 1798891200, /* 2027-01-02T12:00:00Z */
};

struct pretender_plan {
    struct sinks_config sinks; /* maxsize_bytes is 64 MB if it is left out */
    uint64_t run_id;
    const char *service; /* also the name of a thread and of the leaking class */
    uint32_t sites;
    uint64_t leak_bytes_per_s;
};

struct pretender;

struct pretender *pretender_start(const struct pretender_plan *plan);

/* Records that many more seconds, flushing after each. Returns the last one's number. */
uint64_t pretender_run(struct pretender *pretender, uint64_t seconds);

/* Runs on until it is in that segment. */
uint64_t pretender_run_to_segment(struct pretender *pretender, uint32_t sequence);

/* Records that the heap ran out. */
void pretender_fail(struct pretender *pretender);

/* Waits for a connected collector to take all that there is. */
void pretender_drain(struct pretender *pretender);

/* Drains, closes the sinks and frees it. Without `exits` it leaves no End, like a JVM that is killed. */
void pretender_stop(struct pretender *pretender, bool exits);

/* A whole run in a file. */
void pretender_write(const char *path, struct pretender_plan plan, uint64_t seconds);

#endif
