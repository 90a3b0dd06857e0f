/* Who started each live thread, from a hook on libjvm's pthread_create. Starting a thread costs so much more than
 * this that the hook is always on. */
#ifndef OOMEN_AGENT_PROBES_THREAD_STARTS_H
#define OOMEN_AGENT_PROBES_THREAD_STARTS_H

#include <jni.h>

/* Once live. */
void thread_starts_open(JNIEnv *jni);

#endif
