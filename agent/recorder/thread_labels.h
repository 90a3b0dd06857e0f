/* Gives each site that starts threads the pattern of their names, once they have them. Recorder thread only. */
#ifndef OOMEN_AGENT_RECORDER_THREAD_LABELS_H
#define OOMEN_AGENT_RECORDER_THREAD_LABELS_H

#include "agent/shared/inbox.h"

void thread_labels_note_start(const struct thread_message *message);
void thread_labels_apply(void);

#endif
