/* Follows G1's humongous objects by their regions, because a weak handle would stop G1 from freeing them early.
 *
 * They move only in the last collection before an OutOfMemoryError, from JDK 21. That one follows another full
 * collection at once, and slides each to the lowest place that fits, so objects of one class and length keep their
 * order. Times are counts of gc_pauses. */
#ifndef OOMEN_AGENT_PROBES_HUMONGOUS_H
#define OOMEN_AGENT_PROBES_HUMONGOUS_H

#include "agent/hotspot/spaces.h"

/* Once live. False if the heap is not G1's, or there is no memory. */
bool humongous_open(void);

/* On the VM thread at the end of each pause: a span_visitor whose argument points to the count of pauses. */
void humongous_note_region(void *pauses, size_t index, const struct span *span);

/* Then, if it was a full collection. It is a repeat if nothing was allocated since the last one. */
void humongous_note_full_collection(uint32_t pauses, bool is_repeat);

/* Where the object is now that was at this address at that time; 0 if it has been freed. Any context. */
uintptr_t humongous_follow(uintptr_t address, uint32_t pauses);

#endif
