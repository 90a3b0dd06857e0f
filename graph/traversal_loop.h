/* The traversal's inner loop, compiled once for each source.
 *
 * A source's `loop` calls traversal_loop with the address of its own constant heap_source, so that the compiler puts
 * that source's functions in line. */
#ifndef OOMEN_GRAPH_TRAVERSAL_LOOP_H
#define OOMEN_GRAPH_TRAVERSAL_LOOP_H

#include "graph/traversal.h"

#define LOOP_INLINE static inline __attribute__((always_inline))

enum {
    LONG_ARRAY = 2048, /* longer ones wait, and are then fed in pieces, so that the queue stays short */
    CHAIN_BACKLOG = 16384,
    PREFETCH_AHEAD = 16,
    CHECK_EVERY = 2048,
    QUEUE_FRONT_ROOM = 4096,
};

/* Links are pushed first. When the queue has grown long, what a link carries then goes in front of the next link, or a
 * long chain would leave all of that waiting. */
LOOP_INLINE void loop_scan_fields(struct traversal *t, const struct heap_source *source, uint32_t index,
                                  object_id object)
{
    const struct node *node = &t->tree.nodes[index];
    const struct heap_class *type = node->type;
    const uint32_t first_edge = node->first_edge;
    const uint32_t count = type->strong_count;
    const uint64_t head = t->head;
    for (uint32_t i = 0; node->is_chain && i < count; i++) {
        if (t->tree.edges[first_edge + i].to != index)
            continue;
        const object_id target = source->field(t, type, object, i);
        if (target == object && node->objects > LONG_ARRAY)
            traversal_note_broken_link(t, first_edge + i);
        traversal_push(t, target, first_edge + i, true);
    }
    const bool goes_first = t->head != head && t->tail - t->head > CHAIN_BACKLOG;
    for (uint32_t i = 0; i < count; i++) {
        const object_id target = source->field(t, type, object, i);
        if (target == object)
            traversal_reenter_chain(t, node);
        else if (target)
            traversal_push(t, target, first_edge + i, goes_first);
    }
}

LOOP_INLINE void loop_scan_elements(struct traversal *t, const struct heap_source *source, const struct node *node,
                                    object_id array, uint32_t start, uint32_t end)
{
    const struct heap_class *type = node->type;
    const uint32_t edge = node->first_edge;
    for (uint32_t i = start; i < end; i++) {
        if (i + PREFETCH_AHEAD < end) {
            const object_id later = source->element(t, type, array, i + PREFETCH_AHEAD);
            __builtin_prefetch(t->marks + (later ? (later - t->low) / 8 / 64 : 0));
        }
        traversal_push(t, source->element(t, type, array, i), edge, false);
    }
}

LOOP_INLINE void loop_visit(struct traversal *t, const struct heap_source *source, object_id object, uint32_t edge)
{
    const object_id moved_to = source->moved_to(t, object);
    if (moved_to) {
        if (!traversal_spans(t, moved_to))
            traversal_note_broken_link(t, edge);
        traversal_push(t, moved_to, edge, true);
        return;
    }
    const class_id klass = source->class_of(t, object);
    if (t->tree.edges[edge].klass != klass && !traversal_resolve(t, edge, klass)) {
        t->totals.bad_references++;
        return;
    }
    const uint32_t index = t->tree.edges[edge].to;
    struct node *node = &t->tree.nodes[index];
    const struct heap_class *type = node->type;
    const struct object_size size = source->size_of(t, type, object);
    if (!size.bytes) {
        t->totals.bad_references++;
        return;
    }
    t->totals.objects++;
    t->totals.bytes += size.bytes;
    node->last_object = object;
    if (t->pass == PASS_STRONG) {
        node->objects++;
        node->bytes += size.bytes;
        node->owned += size.padding_bytes;
    } else {
        node->cut_bytes += size.bytes;
    }
    const uint64_t hash = watch_hash(object);
    if (t->watch_filter[hash % WATCH_FILTER_BITS / 64] >> hash % 64 & 1U)
        traversal_note_watched(t, object, index);

    if (type->role == ROLE_REFERENCE_ARRAY) {
        const uint32_t length = source->length(t, object);
        node->used += (float)length;
        if (length > LONG_ARRAY) {
            node->longest = (float)length > node->longest ? (float)length : node->longest;
            traversal_defer(t, &t->long_arrays, object, node->first_edge);
        } else {
            loop_scan_elements(t, source, node, object, 0, length);
        }
    } else if (type->role != ROLE_PRIMITIVE_ARRAY) {
        loop_scan_fields(t, source, index, object);
        if (type->role != ROLE_PLAIN)
            source->scan_special(t, node, object);
    }
}

LOOP_INLINE void loop_drain_queue(struct traversal *t, const struct heap_source *source)
{
    for (uint32_t until_check = CHECK_EVERY; t->head != t->tail && !t->spoiled;) {
        if (--until_check == 0 || source->is_changing(t)) {
            until_check = CHECK_EVERY;
            source->check(t);
        }
        if (t->tail - t->head > PREFETCH_AHEAD) {
            const object_id later = visit_object(t, t->queue[(t->head + PREFETCH_AHEAD) & t->queue_mask]);
            __builtin_prefetch((const void *)later);
            __builtin_prefetch((const void *)(later + 24));
        }
        const visit next = t->queue[t->head++ & t->queue_mask];
        loop_visit(t, source, visit_object(t, next), visit_edge(next));
    }
    t->head = t->tail = t->queue_mask + 1 + QUEUE_FRONT_ROOM; /* so the same few pages serve again */
}

/* The array goes back on the list only once its piece has been read, so a fault in it cannot make it repeat. */
LOOP_INLINE void loop_feed_long_array(struct traversal *t, const struct heap_source *source)
{
    const visit item = t->long_arrays.items[--t->long_arrays.count];
    const uint32_t start = t->long_array_index;
    t->long_array_index = 0;
    const object_id moved_to = source->moved_to(t, visit_object(t, item));
    const object_id array = moved_to ? moved_to : visit_object(t, item);
    const struct node *node = &t->tree.nodes[t->tree.edges[visit_edge(item)].from];
    if (!node->type || source->class_of_candidate(t, array) != node->type) {
        t->totals.bad_references += LONG_ARRAY;
        return;
    }
    const uint32_t count = (uint32_t)graph_min(graph_surplus(source->length(t, array), start), LONG_ARRAY);
    loop_scan_elements(t, source, node, array, start, start + count);
    const size_t own_place = t->long_arrays.count;
    if (count == LONG_ARRAY)
        t->long_arrays.items[t->long_arrays.count++] = visit_of(t, array, visit_edge(item));
    loop_drain_queue(t, source);
    if (count < LONG_ARRAY)
        return;
    /* Arrays that were found meanwhile wait until this one is done. */
    visit *top = &t->long_arrays.items[t->long_arrays.count - 1];
    t->long_arrays.items[own_place] = *top;
    *top = visit_of(t, array, visit_edge(item));
    t->long_array_index = start + count;
    source->check(t);
}

LOOP_INLINE void traversal_loop(struct traversal *t, const struct heap_source *source)
{
    loop_drain_queue(t, source);
    while (t->long_arrays.count > 0 && !t->spoiled)
        loop_feed_long_array(t, source);
}

#endif
