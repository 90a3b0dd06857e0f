/* Captures the calling thread's stack, and makes sure that the recorder knows it. One path serves every sampler.
 *
 * Names are copied at first sight, while the frames are on the stack: afterwards their classes may unload. Nothing
 * here locks or allocates, and it takes 3 KB of stack for a known stack and about 16 KB for a new one. */
#ifndef OOMEN_AGENT_PROBES_STACK_CAPTURE_H
#define OOMEN_AGENT_PROBES_STACK_CAPTURE_H

#include "agent/hotspot/frames.h"
#include "agent/shared/inbox.h"

#include <jvmti.h>

enum { NATIVE_FRAMES_MAX = 8 };

struct origin {
    Oomen__Area area;
    struct raw_text class_name; /* as the JVM spells it; may be empty */
    size_t native_count;
    uintptr_t native_frames[NATIVE_FRAMES_MAX];
};

/* Each returns the key that a sample must carry. */

/* From a JVMTI event. Uses our own decoder where it can, with GetStackTrace as its fallback and its check. */
uint64_t stack_capture_from_event(JNIEnv *jni, const struct origin *origin);

/* From a hook, where JVMTI is forbidden. The thread is one that the stack check allows, or 0 for no Java frames. */
uint64_t stack_capture_from_hook(thread_ptr thread, const struct origin *origin);

/* True if the thread is in this native method, and so has a stack that can be read. Any context. */
bool stack_is_inside(thread_ptr thread, struct method_slot method);

/* Adds pkg.Class.method:line by JVMTI. The method's class must not unload meanwhile. */
void stack_name_by_jvmti(JNIEnv *jni, const jvmtiFrameInfo *frame, struct name *name);

#endif
