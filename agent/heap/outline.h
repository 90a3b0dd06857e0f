/* Passes every object that a walk meets, with its references, to `oomen inspect`. See proto/outline.h.
 *
 * It takes one record's worth of memory. If oomen refuses the rest, or stops reading, the walk goes on without it. In
 * the helper process only. */
#ifndef OOMEN_AGENT_HEAP_OUTLINE_H
#define OOMEN_AGENT_HEAP_OUTLINE_H

#include "agent/heap/live_heap.h"
#include "proto/outline.h"

/* After the stacks have been read. Passes on the roots, and has the strong pass that follows pass on the objects. */
void outline_begin(struct live_heap *heap, struct outline_ring *ring);

/* After the strong pass. True if all of it was passed on. */
bool outline_end(struct live_heap *heap);

#endif
