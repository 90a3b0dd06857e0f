/* Holds every Java thread still for as long as the helper process needs, with no GC and no deoptimisation.
 *
 * JVMTI has no call for a bare safepoint. FollowReferences makes one, and calls back from inside it; we wait there and
 * then abort it, while it is still among the roots and has marked nothing. Under biased locking that call is dear, and
 * agent/hotspot/safepoint.h stands in. */
#ifndef OOMEN_AGENT_HEAP_THREAD_STOP_H
#define OOMEN_AGENT_HEAP_THREAD_STOP_H

#include <jni.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum gate_stage { GATE_PREPARING, GATE_READY, GATE_HELD, GATE_RELEASED };

/* The helper process makes it READY and, when it is done, RELEASED. Whoever has stopped the threads makes it HELD. */
struct gate {
    _Atomic uint32_t stage;
    _Atomic uint64_t longest_us; /* after which the threads go on regardless */
    _Atomic uint64_t held_us;
};

/* Any context. False if the gate was not at `from`. */
bool gate_advance(struct gate *gate, enum gate_stage from, enum gate_stage to);
void gate_release(struct gate *gate);

/* Once live, on a JVM whose order of roots we know. */
void thread_stop_open(JNIEnv *jni);

/* A global handle of ours; NULL if threads cannot be held. */
jobject thread_stop_global(void);

typedef void thread_stop_fn(void *argument);

/* Both are called on a Java thread, and return when the threads run again. The function runs on the VM thread. */
void thread_stop_call(thread_stop_fn *function, void *argument);
void thread_stop_hold(struct gate *gate);

#endif
