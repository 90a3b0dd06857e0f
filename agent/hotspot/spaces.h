/* The heap's spaces and regions under each collector. Needs HOTSPOT_SPACES.
 *
 * The structures that are read here are never freed, so reading is safe in any context, a GC callback included.
 * Outside a pause the figures may be a moment apart. */
#ifndef OOMEN_AGENT_HOTSPOT_SPACES_H
#define OOMEN_AGENT_HOTSPOT_SPACES_H

#include "agent/hotspot/heap_shape.h"
#include "agent/hotspot/vmstructs.h"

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

/* True while ZGC or Shenandoah moves objects beside the application. In the helper process only. */
bool spaces_are_evacuating(void);

/* Collections begun so far, and those among them of the whole heap. Shenandoah may count neither. */
uint32_t spaces_collections(void);
uint32_t spaces_full_collections(void);

#endif
