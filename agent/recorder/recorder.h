/* The recorder: the one thread that owns the tables, the model and all I/O.
 *
 * It is a plain pthread that never calls the JVM, so it runs on while a failing thread holds off safepoints. What needs
 * the JVM it asks of the JVM worker. */
#ifndef OOMEN_AGENT_RECORDER_RECORDER_H
#define OOMEN_AGENT_RECORDER_RECORDER_H

#include "agent/shared/inbox.h"

/* False if there is no thread to be had. */
bool recorder_start(void);

/* Copies the trace's path; "" while there is none. Any thread. */
void recorder_trace_path(char *path, size_t size_bytes);

#endif
