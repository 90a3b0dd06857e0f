/* Marks and counts what is reachable, breadth first, in a heap that may be changing.
 *
 * Its memory is a bit for each 8 bytes of heap that it reaches, a queue of fixed size and the tree. A reference that
 * does not lead to a sound object is counted and skipped, and so is a fault. */
#ifndef OOMEN_GRAPH_TRAVERSAL_H
#define OOMEN_GRAPH_TRAVERSAL_H

#include "graph/tree.h"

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
    uint64_t objects, bytes, bad_references;
};

/* An object whose place in the tree is wanted. */
struct watch {
    object_id object; /* 0 if this one is not in use */
    uint32_t node;    /* NO_NODE until it is met */
    bool is_strong;
};

struct heap_extent {
    object_id low, high;
    uint64_t max_bytes; /* of all objects together */
};

enum { PREFETCH_AHEAD = 48 }; /* visits: about as many as it takes for memory to answer */
enum { WATCH_FILTER_BITS = 1 << 17, WATCH_SLOTS = 1 << 14, VISIT_OFFSET_BITS = 64 - EDGE_BITS };

struct traversal {
    const struct heap_source *source;
    object_id low;
    uint64_t span_bytes;
    struct tree tree;
    struct traversal_totals totals;
    enum pass pass;
    uint32_t cut_edge;
    const char *spoiled; /* why the rest is not to be trusted, or NULL */
    uint64_t deadline_us;
    uint64_t stack_bytes; /* what only the stacks led to, when the source last followed them */

    /* What reference objects point to, left for later. */
    struct visit_list soft, weak, backlog;

    uint64_t *marks;
    size_t mark_bytes;
    visit *queue;
    uint64_t head, tail, queue_mask;
    struct visit_list long_arrays;
    visit fed_array; /* the long array that is being read, a piece at a time */
    uint32_t fed_count;
    bool is_feeding;

    struct watch *watches;
    uint16_t *watch_slots; /* by address: one more than the index */
    uint64_t *watch_filter;
};

#define TRAVERSAL_TAKE(t, type, count) ((type *)(t)->source->take(t, sizeof(type) * (count)))

/* False for over 2 TB of addresses. */
bool traversal_can_span(struct heap_extent extent);

/* What it takes from its source, and how much of that it makes resident besides the tree. */
size_t traversal_reserved_bytes(struct heap_extent extent, uint32_t node_limit);
uint64_t traversal_resident_bytes(struct heap_extent extent, uint64_t used_bytes);

/* The traversal is zeroed, but for its deadline. */
void traversal_open(struct traversal *t, const struct heap_source *source, struct heap_extent extent,
                    uint32_t node_limit, size_t class_count);

/* There are fewer than WATCH_SLOTS. */
void traversal_watch(struct traversal *t, struct watch *watches, size_t count);

/* Forgets all marks, for another pass over the same tree. */
void traversal_restart(struct traversal *t, uint32_t cut_edge);

void traversal_add(struct traversal *t, object_id object, uint32_t edge);

/* For what may not be an object at all, such as a word of a stack. */
void traversal_add_candidate(struct traversal *t, object_id candidate, uint32_t edge);

/* Puts it on one of the traversal's lists. */
void traversal_defer(struct traversal *t, struct visit_list *list, object_id object, uint32_t edge);

/* Goes on until all that was added has been visited. */
void traversal_drain(struct traversal *t);

/* Adds and drains a list, which may grow meanwhile. */
void traversal_drain_list(struct traversal *t, struct visit_list *list);

static inline bool traversal_spans(const struct traversal *t, object_id object)
{
    return object - t->low < t->span_bytes && object % 8 == 0;
}

static inline bool traversal_has_marked(const struct traversal *t, object_id object)
{
    const uint64_t bit = (object - t->low) / 8;
    return traversal_spans(t, object) && t->marks[bit / 64] >> bit % 64 & 1U;
}

/* The rest is for graph/traversal_loop.h. */

#define LOOP_INLINE static inline __attribute__((always_inline))

static inline visit visit_of(const struct traversal *t, object_id object, uint32_t edge)
{
    return (object - t->low) / 8 | (uint64_t)edge << VISIT_OFFSET_BITS;
}

static inline object_id visit_object(const struct traversal *t, visit item)
{
    return t->low + (item & ((1ULL << VISIT_OFFSET_BITS) - 1)) * 8;
}

static inline uint32_t visit_edge(visit item)
{
    return (uint32_t)(item >> VISIT_OFFSET_BITS);
}

static inline uint64_t watch_hash(object_id object)
{
    return object * 0x9e3779b97f4a7c15ULL >> 40U;
}

static inline void traversal_prefetch(object_id object)
{
    __builtin_prefetch((const void *)object);
    __builtin_prefetch((const void *)(object + 24));
}

/* It changes places with a visit whose object has been fetched already, to give its own the time to come. */
static inline void traversal_push_in_front(struct traversal *t, object_id object, uint32_t edge)
{
    const uint64_t head = --t->head;
    visit *place = &t->queue[(head + graph_min(t->tail - head - 1, PREFETCH_AHEAD)) & t->queue_mask];
    t->queue[head & t->queue_mask] = *place;
    *place = visit_of(t, object, edge);
}

/* A link in a chain goes to the front, to be followed before a consumer unlinks it. So does everything when the queue
 * is getting full, as depth first needs less room. */
LOOP_INLINE void traversal_push(struct traversal *t, object_id object, uint32_t edge, bool is_link)
{
    if (!traversal_spans(t, object)) {
        t->totals.bad_references += object != 0;
        return;
    }
    const uint64_t bit = (object - t->low) / 8;
    uint64_t *word = &t->marks[bit / 64];
    if (*word >> bit % 64 & 1U || edge == t->cut_edge)
        return;
    *word |= 1ULL << bit % 64;
    const uint64_t length = t->tail - t->head;
    if (length > t->queue_mask)
        t->spoiled = "the heap is wider than the walker's queue";
    else if (is_link || length > t->queue_mask / 2)
        traversal_push_in_front(t, object, edge);
    else
        t->queue[t->tail++ & t->queue_mask] = visit_of(t, object, edge);
    if (is_link || length <= PREFETCH_AHEAD || length > t->queue_mask / 2)
        traversal_prefetch(object);
}

void traversal_note_watched(struct traversal *t, object_id object, uint32_t node);

/* A collection may have moved the rest of a chain away from us, and nothing says how long that was. */
void traversal_note_broken_link(struct traversal *t, uint32_t edge);

/* The slow way to an edge's node. False if the class is not sound. */
bool traversal_resolve(struct traversal *t, uint32_t edge, class_id klass);

/* A queue marks a consumed link by pointing it at itself, which cuts us off from the rest. Its owner knows the way. */
void traversal_reenter_chain(struct traversal *t, const struct node *node);

#endif
