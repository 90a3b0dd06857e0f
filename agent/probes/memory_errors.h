/* The three places where an OutOfMemoryError can be seen.
 *
 * - The JVM formats a line before it acts on any of its OutOfMemoryError flags, and may never get further.
 * - JVMTI's ResourceExhausted comes after those, for each error that the JVM raises.
 * - Errors that Java code raises, as for direct buffers, are seen as they fill in their stack traces. */
#ifndef OOMEN_AGENT_PROBES_MEMORY_ERRORS_H
#define OOMEN_AGENT_PROBES_MEMORY_ERRORS_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/* At load: the first. */
void memory_errors_watch_reports(void);

/* At exit: reports the error, if any, that kept the JVM from starting. */
void memory_errors_report_startup_oom(void);

/* Once live: the others. */
void memory_errors_watch(JNIEnv *jni);

void JNICALL memory_errors_on_exhausted(jvmtiEnv *jvmti, JNIEnv *jni, jint flags, const void *reserved,
                                        const char *description);

#endif
