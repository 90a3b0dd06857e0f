/* Earns the use of HotSpot's internals, by test and not by version.
 *
 * Each part must find its fields and then agree with what JVMTI and JNI say, in the helper process, where a wrong
 * offset does no harm. A part that fails stays off, with a note for the report. */
#ifndef OOMEN_AGENT_HOTSPOT_SELF_TEST_H
#define OOMEN_AGENT_HOTSPOT_SELF_TEST_H

#include <jvmti.h>

/* At load: opens the tables. */
void self_test_tables(jvmtiEnv *jvmti);

/* Once the JVM is live, on a Java thread: brings up the other parts. */
void self_test_parts(jvmtiEnv *jvmti, JNIEnv *jni);

#endif
