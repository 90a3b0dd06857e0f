/* Each thread's state, program counter and stack. */
#ifndef OOMEN_AGENT_PROBES_THREADS_H
#define OOMEN_AGENT_PROBES_THREADS_H

#include "proto/names.h"

#include <jvmti.h>

/* Posts a Threads record, and returns its size. It stops the JVM for one safepoint, or two if threads are running. Any
 * Java thread. */
size_t threads_record(JNIEnv *jni);

/* The same from inside the JVM, on a failing or exiting thread, where JVMTI is forbidden. Not under JDK 11's ZGC. */
void threads_record_without_jvmti(void);

/* Fills an empty name with a thread's, screened; NULL is the calling thread. */
void threads_name(JNIEnv *jni, jthread thread, struct name *name);

#endif
