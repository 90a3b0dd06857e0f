/* The traces of the JVMs that this one has started, so that a launcher's report can point to its daemon's.
 *
 * A JVM without child processes pays two system calls a second at most. One with them reads /proc, in at most a
 * thousandth of its time. Recorder thread only. */
#ifndef OOMEN_AGENT_PROBES_LAUNCHED_H
#define OOMEN_AGENT_PROBES_LAUNCHED_H

#include "proto/oomen.pb-c.h"

#include <stdbool.h>

/* Looks if it is time to. True if it found a new one. */
bool launched_review(void);

/* Lends the latest few to the message, until the next review. */
void launched_describe(Oomen__Jvm *jvm);

#endif
