/* Runs a function on the VM thread at a safepoint, on a JVM whose own heap callbacks are too dear for that.
 *
 * With biased locking (the default up to JDK 14), every heap iteration first builds a description of every frame of
 * every thread, about 5 KB each. GetThreadListStackTraces also stops all threads, and costs nothing when it is asked
 * for no frames. It has no callback, but it allocates its answer before it lets them go, through libjvm's import of
 * malloc. The length of the list that we pass makes that request's size one that we can recognise. */
#ifndef OOMEN_AGENT_HOTSPOT_SAFEPOINT_H
#define OOMEN_AGENT_HOTSPOT_SAFEPOINT_H

#include <jvmti.h>
#include <stdbool.h>

typedef void safepoint_fn(void *argument);

/* Once live. False, with nothing hooked, unless this JVM has biased locking on. */
bool safepoint_open(void);

/* On a Java thread in native code. Returns when the threads run again; the function may not have been called. */
void safepoint_call(jvmtiEnv *jvmti, safepoint_fn *function, void *argument);

#endif
