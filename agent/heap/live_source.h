/* The running JVM's heap as a source for the graph. Its traversal is that of a struct live_heap. */
#ifndef OOMEN_AGENT_HEAP_LIVE_SOURCE_H
#define OOMEN_AGENT_HEAP_LIVE_SOURCE_H

#include "graph/traversal.h"

/* In the helper process only. */
extern const struct heap_source LIVE_SOURCE;

/* The one reason for a spoiled traversal after which its tree is still sound, as far as it goes. */
extern const char LIVE_SOURCE_OUT_OF_TIME[];

/* Any context. */
struct heap_extent live_source_extent(void);

#endif
