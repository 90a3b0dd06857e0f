/* What other threads ask of the JVM worker. A safepoint can hold it up, so nobody waits for it without a deadline. */
#ifndef OOMEN_AGENT_SHARED_WORKER_REQUESTS_H
#define OOMEN_AGENT_SHARED_WORKER_REQUESTS_H

#include "agent/shared/walk_gate.h"

enum worker_task {
    WORKER_UPKEEP = 1 << 0, /* weak handles and the sampling interval */
    WORKER_THREADS = 1 << 1,
    WORKER_WALK = 1 << 2,
    WORKER_URGENT_WALK = 1 << 3,
    WORKER_HOLD = 1 << 4,
    WORKER_ARM_DIRECT = 1 << 5,
    WORKER_ARM_NATIVE = 1 << 6,
    WORKER_THRASHING = 1 << 7, /* the walk for a failure that no thread is waiting on */
};

/* Any context. */
void worker_request(uint32_t wanted);

/* Has it hold the threads at a gate that outlives the request, ahead of whatever it is doing. Any context. */
void worker_request_hold(struct gate *gate);

/* Recorder thread: says when the next Snapshot will be, so that the worker can read Java's counters just before. */
void worker_expect_snapshot(uint64_t at_us);

/* The rest is the worker's side. */

/* Waits for a request, or until a Snapshot is near. Returns the tasks that were asked for, and forgets them. */
uint32_t worker_await_requests(void);
bool worker_is_asked_to_hold(void);
struct gate *worker_gate_to_hold(void);

#endif
