/* Where the heap lies, and the forms in which its parts are described. */
#ifndef OOMEN_AGENT_HOTSPOT_HEAP_SHAPE_H
#define OOMEN_AGENT_HOTSPOT_HEAP_SHAPE_H

#include "agent/hotspot/gc_traits.h"
#include "proto/oomen.pb-c.h"

enum { Z_GRANULE_BYTES = 2 << 20 };

struct heap_shape {
    uintptr_t object;    /* the CollectedHeap */
    uintptr_t low, high; /* the reserved addresses; 0 under the ZGC of JDK 11, whose references cannot be followed */
    uint64_t max_bytes;
    uint64_t region_bytes;
    size_t span_count;
};

/* Set by spaces_open. */
extern struct heap_shape heap_shape;

/* Each figure may be UNKNOWN. */
struct space_usage {
    uint64_t used_bytes, committed_bytes, limit_bytes;
};

struct heap_usage {
    struct space_usage all, eden, from, to, old;
};

/* A region, or a whole space where there are none. Objects lie from bottom to top. */
struct span {
    uintptr_t bottom, top;
    Oomen__RegionKind kind;
    bool continues; /* it holds the rest of a humongous object */
};

#endif
