/* Holds every Java thread still for as long as the helper process needs, with no GC and no deoptimisation.
 *
 * JVMTI has no call for a bare safepoint. FollowReferences makes one, and calls back from inside it; we wait there and
 * then abort it, while it is still among the roots and has marked nothing. Under biased locking that call is dear, and
 * agent/hotspot/safepoint.h stands in. */
#ifndef OOMEN_AGENT_HEAP_THREAD_STOP_H
#define OOMEN_AGENT_HEAP_THREAD_STOP_H

#include "agent/shared/walk_gate.h"
#include <jni.h>

/* Once live, on a JVM whose order of roots we know. */
void thread_stop_open(JNIEnv *jni);

/* A global handle of ours; NULL if threads cannot be held. */
jobject thread_stop_global(void);

typedef void thread_stop_fn(void *argument);

/* Both are called on a Java thread, and return when the threads run again. The function runs on the VM thread. */
void thread_stop_call(thread_stop_fn *function, void *argument);
void thread_stop_hold(struct gate *gate);

#endif
