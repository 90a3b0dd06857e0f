/* Marks and counts what is reachable, breadth first, while the application may be running. In the helper process only.
 *
 * Its memory is a bit for each 8 bytes of heap that it reaches, a queue of fixed size and the tree. A reference that
 * does not lead to a sound object is counted and skipped, and so is a fault. */
#ifndef OOMEN_GRAPH_TRAVERSAL_H
#define OOMEN_GRAPH_TRAVERSAL_H

#include "graph/tree.h"

#include "agent/heap/walk_result.h"
#include <stdatomic.h>

/* An object's offset in the heap, and the edge that led to it. */
typedef uint64_t visit;

struct visit_list {
    visit *items;
    size_t count, capacity;
};

enum pass {
    PASS_STRONG,
    PASS_WEAK, /* counts only totals */
    PASS_CUT,  /* strong again, without one edge */
};

struct traversal_totals {
    uint64_t objects, bytes, waste_bytes, direct_bytes, bad_references;
    uint64_t references[ROLE_FINAL - ROLE_SOFT + 1];
};

struct traversal {
    struct kinds kinds;
    struct tree tree;
    struct traversal_totals totals;
    enum pass pass;
    uint32_t cut_edge;
    const char *spoiled; /* why the rest is not to be trusted, or NULL */

    /* What reference objects point to, left for later. */
    struct visit_list soft, weak, backlog;

    /* For an instance that is more than its fields, after those. */
    void (*scan_special)(struct traversal *t, struct node *node, uintptr_t object);
    uint64_t deadline_us;
    const _Atomic uint32_t *cancellations;
    uint32_t cancellations_seen, compactions_seen, pauses_seen;

    uint64_t *marks;
    size_t mark_bytes;
    visit *queue;
    uint64_t head, tail, queue_mask;
    struct visit_list long_arrays;
    uint32_t long_array_index;

    struct sighting *sightings;
    uint16_t *sighting_slots; /* by address: one more than the slot */
    uint64_t *sighting_filter;
};

/* False for over 2 TB of addresses, which under ZGC is a heap of 128 GB. */
bool traversal_spans_heap(void);

size_t traversal_reserved_bytes(void);

/* What it will make resident, besides the tree. */
uint64_t traversal_resident_bytes(uint64_t heap_used_bytes);

/* Its kinds and its tree are open already. */
void traversal_open(struct traversal *traversal, struct arena *arena);

/* Notes in each sighting whose address is set how the walk finds it. */
void traversal_watch(struct traversal *traversal, struct sighting *sightings, size_t count);

/* Forgets all marks, for another pass over the same tree. */
void traversal_restart(struct traversal *traversal, uint32_t cut_edge);

void traversal_add(struct traversal *traversal, uintptr_t object, uint32_t edge);

/* For what may not be an object at all: a word of a stack. */
void traversal_add_candidate(struct traversal *traversal, uintptr_t candidate, uint32_t edge);

/* Puts it on one of the traversal's lists. */
void traversal_defer(struct traversal *traversal, struct visit_list *list, uintptr_t object, uint32_t edge);

/* Adds a class's static references, each as a root. */
void traversal_add_statics(struct traversal *traversal, klass_ptr klass, uintptr_t mirror);

/* Goes on until all that was added has been visited. */
void traversal_drain(struct traversal *traversal);

/* Adds and drains a list, which may grow meanwhile. */
void traversal_drain_list(struct traversal *traversal, struct visit_list *list);

bool traversal_has_marked(const struct traversal *traversal, uintptr_t object);

#endif
