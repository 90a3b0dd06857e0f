/* The heap's spaces and regions under each collector. Needs HOTSPOT_SPACES.
 *
 * The structures that are read here are never freed, so reading is safe in any context, a GC callback included.
 * Outside a pause the figures may be a moment apart. */
#ifndef OOMEN_AGENT_HOTSPOT_SPACES_H
#define OOMEN_AGENT_HOTSPOT_SPACES_H

#include "agent/hotspot/vmstructs.h"
#include "proto/oomen.pb-c.h"

enum collector {
    COLLECTOR_OTHER,
    COLLECTOR_SERIAL,
    COLLECTOR_PARALLEL,
    COLLECTOR_G1,
    COLLECTOR_SHENANDOAH,
    COLLECTOR_Z
};

enum { Z_GRANULE_BYTES = 2 << 20 };

struct heap_shape {
    enum collector collector;
    bool generational;
    uintptr_t object;    /* the CollectedHeap */
    uintptr_t low, high; /* the reserved addresses; 0 under the ZGC of JDK 11, whose references cannot be followed */
    uint64_t max_bytes;
    uint64_t region_bytes;
    size_t span_count;
};

/* Set by spaces_choose_collector and spaces_open. */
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

/* Needs only HOTSPOT_TABLES. */
void spaces_choose_collector(void);
void spaces_open(struct vm_lookup *lookup);

/* For the self-test: the regions or spaces lie side by side within the heap. Not under ZGC. */
bool spaces_are_laid_out_soundly(void);

typedef void span_visitor(void *argument, size_t index, const struct span *span);

/* If there is a visitor, the same pass shows it each region. */
struct heap_usage spaces_usage(span_visitor *visitor, void *argument);

/* Quicker where G1 has many regions: its own running totals leave out only the region that is being filled. */
void spaces_used_roughly(uint64_t *used_bytes, uint64_t *old_used_bytes);

/* As Runtime.maxMemory(): one survivor space is always empty, and does not count. */
uint64_t spaces_heap_limit_bytes(const struct heap_usage *usage);

/* The index is below span_count. Under ZGC, in the helper process only. */
struct span spaces_span(size_t index);

/* The span that holds an address; an empty one if there is none. Under ZGC, in the helper process only. */
struct span spaces_span_at(uintptr_t address);

/* What is lost after an object of this size that has its spans to itself. */
uint64_t spaces_humongous_waste_bytes(uint64_t size_bytes);

/* True under ZGC and Shenandoah, whose cycles run beside the application. */
bool spaces_are_concurrent(void);

/* True while ZGC or Shenandoah moves objects beside the application. In the helper process only. */
bool spaces_are_evacuating(void);

/* Generational ZGC then leaves each object whole, in its old place or its new one. */
bool spaces_safepoint_stops_evacuation(void);

/* False where time spent in VMDeath can hang the JVM. JDK 8's G1 has stopped its marking thread by then. If daemon
 * threads allocate enough to start a cycle, the pause after that waits for it for ever. */
bool spaces_allow_lingering_in_death(void);

/* Collections begun so far, and those among them of the whole heap. Shenandoah may count neither. */
uint32_t spaces_collections(void);
uint32_t spaces_full_collections(void);

#endif
