/* Who started each live thread, from a hook on libjvm's pthread_create. Starting a thread costs so much more than
 * this that the hook is always on. */
#ifndef OOMEN_AGENT_PROBES_THREAD_STARTS_H
#define OOMEN_AGENT_PROBES_THREAD_STARTS_H

#include "agent/shared/inbox.h"

#include <jni.h>

/* Once live. */
void thread_starts_open(JNIEnv *jni);

/* The stack size of the latest thread, which the next one will probably ask for too. UNKNOWN before the first. */
uint64_t thread_starts_stack_bytes(void);

/* Recorder thread: gives each site the pattern of its threads' names, once they have them. */
void thread_starts_note(const struct thread_message *message);
void thread_starts_label_sites(void);

#endif
