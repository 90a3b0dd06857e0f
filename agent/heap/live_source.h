/* The running JVM's heap as a source for the graph. Its traversal is that of a struct live_heap. */
#ifndef OOMEN_AGENT_HEAP_LIVE_SOURCE_H
#define OOMEN_AGENT_HEAP_LIVE_SOURCE_H

#include "graph/traversal.h"

/* In the helper process only. */
extern const struct heap_source LIVE_SOURCE;

/* Any context. */
struct heap_extent live_source_extent(void);

#endif
