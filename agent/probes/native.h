/* Attributes direct buffers and native memory, by sampling malloc and mmap in the libraries that call them.
 *
 * Until an area is armed no import slot is touched, and nothing is paid. Armed, a call that is not sampled costs a
 * thread-local countdown, and a free costs one look into sampled_blocks.h. */
#ifndef OOMEN_AGENT_PROBES_NATIVE_H
#define OOMEN_AGENT_PROBES_NATIVE_H

#include <jni.h>
#include <stdbool.h>

/* JVM worker; repeating them is cheap, and covers libraries that were loaded since. */

/* Unsafe.allocateMemory, which is behind direct buffers and foreign arenas, and what the JVM allocates for itself. */
void native_arm_unsafe(JNIEnv *jni);

/* Every other library: JNI code, zlib and whatever they use. */
void native_arm_libraries(void);

/* Whether the libraries are armed. Any thread. */
bool native_is_armed(void);

#endif
