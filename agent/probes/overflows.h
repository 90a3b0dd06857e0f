/* StackOverflowError, caught or not, with the cycle that caused it.
 *
 * The JVM's own signal handler makes room on the overflowing stack with mprotect, so a hook on that call sees the
 * overflow with no handler of ours. The hook is in signal context, and waits for nothing but the stack check. */
#ifndef OOMEN_AGENT_PROBES_OVERFLOWS_H
#define OOMEN_AGENT_PROBES_OVERFLOWS_H

#include "agent/probes/failures.h"

/* Once live. */
void overflows_watch(void);

/* Recorder thread: brings each cycle's count up to date, and records overflows that the JVM found without a fault. */
void overflows_record_repeats(failure_recorder *record);

#endif
