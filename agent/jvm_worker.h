/* The JVM worker: the agent's one Java thread, which makes the JNI and JVMTI calls that the recorder may not.
 * Other threads reach it through worker_requests.h. */
#ifndef OOMEN_AGENT_JVM_WORKER_H
#define OOMEN_AGENT_JVM_WORKER_H

#include <jni.h>
#include <stdbool.h>

/* Once live, on a Java thread. */
bool jvm_worker_start(JNIEnv *jni);

#endif
