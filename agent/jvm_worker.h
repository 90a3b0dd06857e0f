/* The JVM worker: the agent's one Java thread, which makes the JNI and JVMTI calls that the recorder may not.
 *
 * It can be held up by any safepoint, so nobody waits for it without a deadline. */
#ifndef OOMEN_AGENT_JVM_WORKER_H
#define OOMEN_AGENT_JVM_WORKER_H

#include "agent/heap/thread_stop.h"
#include "model/model.h"

enum worker_task {
    WORKER_UPKEEP = 1 << 0, /* weak handles and the sampling interval */
    WORKER_THREADS = 1 << 1,
    WORKER_WALK = 1 << 2,
    WORKER_URGENT_WALK = 1 << 3,
    WORKER_HOLD = 1 << 4,
    WORKER_ARM_DIRECT = 1 << 5,
    WORKER_ARM_NATIVE = 1 << 6,
    WORKER_THRASHING = 1 << 7, /* the walk and the verdict for a failure that no thread is waiting on */
};

/* Once live, on a Java thread. */
bool jvm_worker_start(JNIEnv *jni);

/* Any context. */
void worker_request(uint32_t wanted);

/* Has it hold the threads at a gate that outlives the request, ahead of whatever it is doing. Any context. */
void worker_request_hold(struct gate *gate);

/* Recorder thread, after each Snapshot: asks for what the model wants, and says when the next Snapshot will be. */
void worker_plan(const struct model *model, bool has_new_alert, uint64_t next_us);

#endif
