/* Class loading: who defines the classes that fill metaspace. A site's class is that of the loader. */
#ifndef OOMEN_AGENT_PROBES_CLASSES_H
#define OOMEN_AGENT_PROBES_CLASSES_H

#include <jvmti.h>

/* Shows the other probes the classes that are loaded already. Any Java thread. */
void classes_survey(JNIEnv *jni);

/* On the loading thread. Until it is armed it only looks at the name. */
void JNICALL classes_on_load(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass loaded);

void classes_arm(void);

#endif
