/* The holder walk: what is strongly reachable, and by which paths, with no heap dump.
 *
 * It runs in a helper process, in memory of its own that is given back afterwards. Beside the application it stops
 * the threads only to read their stacks. Walks share nothing, so one at a failure need not wait for one in progress. */
#ifndef OOMEN_AGENT_HEAP_WALKER_H
#define OOMEN_AGENT_HEAP_WALKER_H

#include "agent/heap/walk.h"

struct walk_outcome {
    struct walk_result *result; /* NULL if there is none; else the caller frees it */
    const char *why_not;
    uint64_t cpu_us;
};

/* Once live. Notes why, if there can be no walks. */
void walker_open(JNIEnv *jni);
bool walker_is_possible(void);

struct walk_outcome walker_run(const struct walk_order *order);
void walker_free(struct walk_result *result);

/* As walker_run, and hands the result to the recorder, which the outcome then only points to. */
struct walk_outcome walker_run_and_post(const struct walk_order *order);

#endif
