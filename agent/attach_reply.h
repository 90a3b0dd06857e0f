/* The answer to `oomen attach` and `oomen inspect`: a trace of one segment, in a file that they name. */
#ifndef OOMEN_AGENT_ATTACH_REPLY_H
#define OOMEN_AGENT_ATTACH_REPLY_H

#include <jni.h>
#include <stdbool.h>

/* On the JVM's attach thread. An inspection walks the heap first. */
void attach_reply_write(JNIEnv *jni, const char *path, bool is_inspection);

#endif
