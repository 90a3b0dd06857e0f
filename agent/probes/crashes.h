/* Notices the JVM's report of a fatal error as it is written, and so tells a crash from an exit, and a crash for want
 * of memory from any other. Only the signal's name, the frame that the JVM blames and the size of a failed request are
 * kept. The hook runs on the crashing thread, often in a signal handler: it neither allocates nor calls the JVM. */
#ifndef OOMEN_AGENT_PROBES_CRASHES_H
#define OOMEN_AGENT_PROBES_CRASHES_H

#include "proto/oomen.pb-c.h"

/* At load. */
void crashes_watch(void);

/* Adds what is known of a crash, if there was one. Any context. */
void crashes_describe(Oomen__End *end);

#endif
