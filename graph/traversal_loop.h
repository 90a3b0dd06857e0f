/* The traversal's inner loop, compiled once for each source.
 *
 * A source's `loop` calls traversal_loop with the address of its own constant heap_source, so that the compiler puts
 * that source's functions in line. */
#ifndef OOMEN_GRAPH_TRAVERSAL_LOOP_H
#define OOMEN_GRAPH_TRAVERSAL_LOOP_H

#include "graph/traversal.h"

enum {
    LONG_ARRAY = 2048, /* longer ones wait, and are then fed in pieces, so that the queue stays short */
    ARRAY_PIECE = 64,
    CHAIN_BACKLOG = 16384,

    CHECK_EVERY = 2048,
    QUEUE_FRONT_ROOM = 4096,
};

LOOP_INLINE bool loop_is_link(const struct traversal *t, const struct node *node, uint32_t edge)
{
    return node->is_chain && t->tree.edges[edge].to == t->tree.edges[edge].from;
}

/* When the queue has grown long, what a link carries goes in front of the next link, or a long chain would leave all of
 * that waiting. */
LOOP_INLINE void loop_scan_fields(struct traversal *t, const struct heap_source *source, const struct node *node,
                                  object_id object)
{
    const struct heap_class *type = node->type;
    const uint32_t first_edge = node->first_edge;
    const uint32_t count = type->strong_count;
    bool goes_first = false;
    if (node->is_chain && t->tail - t->head > CHAIN_BACKLOG) {
        const uint64_t head = t->head;
        for (uint32_t i = 0; i < count; i++)
            if (loop_is_link(t, node, first_edge + i))
                traversal_push(t, source->field(t, type, object, i), first_edge + i, true);
        goes_first = t->head != head;
    }
    for (uint32_t i = 0; i < count; i++) {
        const object_id target = source->field(t, type, object, i);
        if (!target)
            continue;
        if (target != object) {
            traversal_push(t, target, first_edge + i, goes_first || loop_is_link(t, node, first_edge + i));
            continue;
        }
        if (node->objects > LONG_ARRAY && loop_is_link(t, node, first_edge + i))
            traversal_note_broken_link(t, first_edge + i);
        traversal_reenter_chain(t, node);
    }
}

/* Each element's mark is fetched ahead, as far as the array goes. */
LOOP_INLINE void loop_scan_elements(struct traversal *t, const struct heap_source *source, const struct node *node,
                                    object_id array, uint32_t start, uint32_t end, uint32_t length)
{
    const struct heap_class *type = node->type;
    const uint32_t edge = node->first_edge;
    for (uint32_t i = start; i < end; i++) {
        if (i + ARRAY_PIECE < length) {
            const object_id later = source->element(t, type, array, i + ARRAY_PIECE);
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
            loop_scan_elements(t, source, node, object, 0, length, length);
        }
    } else if (type->role != ROLE_PRIMITIVE_ARRAY) {
        loop_scan_fields(t, source, node, object);
        if (type->role != ROLE_PLAIN)
            source->scan_special(t, node, object);
    }
}

/* Arrays that are found meanwhile wait until this one is done. A fault in reading a piece ends the array. */
LOOP_INLINE void loop_feed_long_array(struct traversal *t, const struct heap_source *source)
{
    if (!t->is_feeding) {
        t->fed_array = t->long_arrays.items[--t->long_arrays.count];
        t->fed_count = 0;
    }
    const uint32_t start = t->fed_count;
    t->is_feeding = false;
    const object_id moved_to = source->moved_to(t, visit_object(t, t->fed_array));
    const object_id array = moved_to ? moved_to : visit_object(t, t->fed_array);
    const struct node *node = &t->tree.nodes[t->tree.edges[visit_edge(t->fed_array)].from];
    if (!node->type || source->class_of_candidate(t, array) != node->type) {
        t->totals.bad_references += LONG_ARRAY;
        return;
    }
    const uint32_t length = source->length(t, array);
    t->fed_array = visit_of(t, array, visit_edge(t->fed_array));
    t->fed_count += (uint32_t)graph_min(graph_surplus(length, start), ARRAY_PIECE);
    loop_scan_elements(t, source, node, array, start, t->fed_count, length);
    t->is_feeding = t->fed_count < length;
}

/* An array is fed before the queue is empty, so that its objects are fetched while others are visited. */
LOOP_INLINE void traversal_loop(struct traversal *t, const struct heap_source *source)
{
    for (uint32_t until_check = CHECK_EVERY; !t->spoiled;) {
        if (--until_check == 0 || source->is_changing(t)) {
            until_check = CHECK_EVERY;
            source->check(t);
        }
        const uint64_t length = t->tail - t->head;
        if (length > PREFETCH_AHEAD) {
            traversal_prefetch(visit_object(t, t->queue[(t->head + PREFETCH_AHEAD) & t->queue_mask]));
        } else if (t->is_feeding && t->fed_count % (4 * LONG_ARRAY) != 0) {
            loop_feed_long_array(t, source);
            continue;
        } else if (length == 0) {
            t->head = t->tail = t->queue_mask + 1 + QUEUE_FRONT_ROOM; /* so the same few pages serve again */
            if (!t->is_feeding && t->long_arrays.count == 0)
                return;
            loop_feed_long_array(t, source);
            continue;
        }
        const visit next = t->queue[t->head++ & t->queue_mask];
        loop_visit(t, source, visit_object(t, next), visit_edge(next));
    }
    t->head = t->tail;
}

#endif
