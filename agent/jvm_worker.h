/* The envoy: the agent's one Java thread, which makes the JNI and JVMTI calls that the recorder may not.
 *
 * It can be held up by any safepoint, so nobody waits for it without a deadline. */
#ifndef OOMEN_AGENT_JVM_WORKER_H
#define OOMEN_AGENT_JVM_WORKER_H

#include "agent/heap/thread_stop.h"
#include "model/model.h"

enum envoy_errand {
    ENVOY_TEND = 1 << 0, /* weak handles and the sampling interval */
    ENVOY_THREADS = 1 << 1,
    ENVOY_WALK = 1 << 2,
    ENVOY_URGENT_WALK = 1 << 3,
    ENVOY_HOLD = 1 << 4,
    ENVOY_ARM_DIRECT = 1 << 5,
    ENVOY_ARM_NATIVE = 1 << 6,
    ENVOY_THRASHING = 1 << 7, /* the walk and the verdict for a failure that no thread is waiting on */
};

/* Once live, on a Java thread. */
bool envoy_start(JNIEnv *jni);

/* Any context. */
void envoy_ask(uint32_t wanted);

/* Has it hold the threads at a gate that outlives the request, ahead of whatever it is doing. Any context. */
void envoy_hold(struct gate *gate);

/* Recorder thread, after each Snapshot: asks for what the model wants, and says when the next Snapshot will be. */
void envoy_brief(const struct model *model, bool has_new_alert, uint64_t next_us);

#endif
