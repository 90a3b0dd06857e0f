/* The running JVM's heap during one walk: the state behind the graph's heap_source. In the helper process only. */
#ifndef OOMEN_AGENT_HEAP_LIVE_HEAP_H
#define OOMEN_AGENT_HEAP_LIVE_HEAP_H

#include "agent/heap/class_layouts.h"
#include "graph/traversal.h"

#include <stdatomic.h>

struct live_heap {
    struct traversal traversal; /* first, so that it leads back here */
    struct class_table classes;
    struct roots *roots;
    struct outline *outline; /* NULL unless the walk also passes on the graph */

    uint64_t waste_bytes, direct_bytes, mapped_bytes, tracked_mapped_bytes;
    uint64_t references[ROLE_FINAL - ROLE_SOFT + 1];

    uint64_t held_since_us, held_bytes; /* the heap in use, if the JVM is held for the walk; else 0 */
    const _Atomic uint32_t *cancellations;
    uint32_t cancellations_seen, compactions_seen, pauses_seen;
};

static inline struct live_heap *live_heap_of(struct traversal *t)
{
    return (struct live_heap *)t;
}

static inline bool live_heap_is_called_off(const struct live_heap *heap)
{
    return *heap->cancellations != heap->cancellations_seen;
}

#endif
