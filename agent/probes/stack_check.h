/* Decides whether our frame decoder may read a stack, and turns it off for good at its first fault or difference.
 *
 * Interpreted and compiled frames are laid out apart, and each kind is first read only in the helper process. Events
 * are compared with GetStackTrace, and take their stacks from it until compiled frames have agreed; after that one
 * stack in 1,024 is compared, or every one in an audit. Hooks may not call JVMTI, so their reading gets a dry run
 * instead. */
#ifndef OOMEN_AGENT_PROBES_STACK_CHECK_H
#define OOMEN_AGENT_PROBES_STACK_CHECK_H

#include "agent/hotspot/frames.h"

/* From a JVMTI event. True if the decoder may be used for the calling thread's stack. */
bool stack_check_allows_event(JNIEnv *jni);

/* From a hook, even in the JVM's signal handler, but not in the helper process. True if the decoder may be used for the
 * calling thread's stack, given by the thread, which may be 0, or by a cursor. The first few calls wait for a helper
 * process.
 */
bool stack_check_allows_hook(thread_ptr thread);
bool stack_check_allows_cursor(const struct frame_cursor *cursor);

/* In an audit, writes the counts so far to the log. */
void stack_check_say_counts(void);

#endif
