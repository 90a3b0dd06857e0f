#include "graph/traversal.h"

#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/os/helper_process.h"

#include "agent/shared/gc_epoch.h"

enum {
    OFFSET_BITS = 64 - EDGE_BITS,
    LONG_ARRAY = 2048, /* longer ones wait, and are then fed in pieces, so that the queue stays short */
    CHAIN_BACKLOG = 16384,
    PREFETCH_AHEAD = 16,
    CHECK_EVERY = 2048,
    FAULTS_MAX = 20000,
    FILTER_BITS = 1 << 17,
    SIGHTING_SLOTS = 1 << 14,
    PAGE_BYTES = 4096,
};

static uint64_t heap_bytes(void)
{
    return heap_shape.high - heap_shape.low;
}

bool traversal_spans_heap(void)
{
    return heap_bytes() / 8 <= 1ULL << OFFSET_BITS;
}

/* Only the part of the ring that a walk goes through becomes resident. */
static uint64_t queue_length(void)
{
    uint64_t length = 1U << 18U;
    while (length < heap_shape.max_bytes / 4096)
        length *= 2;
    return length;
}

static size_t list_capacity(void)
{
    enum { SMALLEST_REFERENCE_BYTES = 32 };
    return heap_shape.max_bytes / SMALLEST_REFERENCE_BYTES / 4;
}

size_t traversal_reserved_bytes(void)
{
    return heap_bytes() / 64 + (queue_length() + 4 * list_capacity()) * sizeof(visit) + MIB(1);
}

uint64_t traversal_resident_bytes(uint64_t heap_used_bytes)
{
    return heap_used_bytes / 64 + least(queue_length() * sizeof(visit), heap_used_bytes / 4);
}

void traversal_open(struct traversal *t, struct arena *arena)
{
    t->mark_bytes = rounded_up(heap_bytes() / 64 + 1, PAGE_MAX_BYTES);
    t->marks = (uint64_t *)rounded_up((uintptr_t)arena_take(arena, t->mark_bytes + PAGE_MAX_BYTES), PAGE_MAX_BYTES);
    t->queue = ARENA_ARRAY(arena, visit, queue_length());
    t->queue_mask = queue_length() - 1;
    struct visit_list *const lists[] = {&t->soft, &t->weak, &t->backlog, &t->long_arrays};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        *lists[i] = (struct visit_list){ARENA_ARRAY(arena, visit, list_capacity()), 0, list_capacity()};
    t->sighting_filter = ARENA_ARRAY(arena, uint64_t, FILTER_BITS / 64);
    t->sighting_slots = ARENA_ARRAY(arena, uint16_t, SIGHTING_SLOTS);
    t->cut_edge = UINT32_MAX;
}

void traversal_restart(struct traversal *t, uint32_t cut_edge)
{
    pages_zero(t->marks, t->mark_bytes);
    for (uint32_t i = 0; i < t->tree.edge_count; i++)
        t->tree.edges[i].klass = 0;
    for (uint32_t i = 0; i < t->tree.node_count; i++)
        t->tree.nodes[i].cut_bytes = 0;
    t->totals = (struct traversal_totals){0};
    t->backlog.count = 0;
    t->pass = PASS_CUT;
    t->cut_edge = cut_edge;
}

static inline uint64_t address_hash(uintptr_t object)
{
    return object * 0x9e3779b97f4a7c15ULL >> 40U;
}

void traversal_watch(struct traversal *t, struct sighting *sightings, size_t count)
{
    t->sightings = sightings;
    for (size_t i = 0; i < count; i++) {
        if (!sightings[i].address)
            continue;
        uint64_t hash = address_hash(sightings[i].address);
        t->sighting_filter[hash % FILTER_BITS / 64] |= 1ULL << hash % 64;
        while (t->sighting_slots[hash % SIGHTING_SLOTS])
            hash++;
        t->sighting_slots[hash % SIGHTING_SLOTS] = (uint16_t)(i + 1);
    }
}

static void note_sighting(struct traversal *t, uintptr_t object, uint32_t node)
{
    for (uint64_t hash = address_hash(object); t->sighting_slots[hash % SIGHTING_SLOTS]; hash++) {
        struct sighting *sighting = &t->sightings[t->sighting_slots[hash % SIGHTING_SLOTS] - 1];
        if (sighting->address == object && t->pass != PASS_CUT) {
            sighting->reach = t->pass == PASS_STRONG ? REACH_STRONG : REACH_WEAK;
            sighting->node = node;
        }
    }
}

static inline visit visit_of(uintptr_t object, uint32_t edge)
{
    return (object - heap_shape.low) / 8 | (uint64_t)edge << OFFSET_BITS;
}

static inline uintptr_t object_of(visit item)
{
    return heap_shape.low + (item & ((1ULL << OFFSET_BITS) - 1)) * 8;
}

static inline bool is_in_heap(uintptr_t object)
{
    return object - heap_shape.low < heap_bytes() && object % 8 == 0;
}

bool traversal_has_marked(const struct traversal *t, uintptr_t object)
{
    const uint64_t bit = (object - heap_shape.low) / 8;
    return is_in_heap(object) && t->marks[bit / 64] >> bit % 64 & 1U;
}

/* A link in a chain goes to the front, to be followed before a consumer unlinks it. So does everything when the queue
 * is getting full, as depth first needs less room. */
static inline void push(struct traversal *t, uintptr_t object, uint32_t edge, bool is_link)
{
    if (!is_in_heap(object)) {
        t->totals.bad_references += object != 0;
        return;
    }
    const uint64_t bit = (object - heap_shape.low) / 8;
    uint64_t *word = &t->marks[bit / 64];
    if (*word >> bit % 64 & 1U || edge == t->cut_edge)
        return;
    *word |= 1ULL << bit % 64;
    const uint64_t length = t->tail - t->head;
    if (length > t->queue_mask)
        t->spoiled = "the heap is wider than the walker's queue";
    else if (is_link || length > t->queue_mask / 2)
        t->queue[--t->head & t->queue_mask] = visit_of(object, edge);
    else
        t->queue[t->tail++ & t->queue_mask] = visit_of(object, edge);
}

void traversal_add(struct traversal *t, uintptr_t object, uint32_t edge)
{
    push(t, object, edge, false);
}

void traversal_add_candidate(struct traversal *t, uintptr_t candidate, uint32_t edge)
{
    if (is_in_heap(candidate) && !traversal_has_marked(t, candidate) && candidate < spaces_span_at(candidate).top &&
        kinds_of_candidate(&t->kinds, candidate))
        push(t, candidate, edge, false);
}

void traversal_defer(struct traversal *t, struct visit_list *list, uintptr_t object, uint32_t edge)
{
    if (!is_in_heap(object))
        return;
    if (list->count < list->capacity)
        list->items[list->count++] = visit_of(object, edge);
    else if (list != &t->weak)
        t->spoiled = "the heap has more references than the walker has room for";
}

void traversal_add_statics(struct traversal *t, klass_ptr klass, uintptr_t mirror)
{
    const uint64_t name_hash = kinds_name_key(&t->kinds, kinds_find(&t->kinds, klass));
    struct fields field;
    for (fields_start(&field, klass); fields_next(&field);) {
        const uintptr_t value = field.is_static && fields_is_reference(&field)
                                    ? reference_at(&object_format, mirror + field.offset_bytes)
                                    : 0;
        if (!value || traversal_has_marked(t, value))
            continue;
        const struct root root = {ROOT_STATIC, field.offset_bytes, klass};
        push(t, value,
             t->pass == PASS_WEAK ? FLAT_EDGE
                                  : tree_root_edge(&t->tree, hash_pair(name_hash, field.offset_bytes), &root),
             false);
    }
}

/* A collection may have moved the rest of a chain away from us, and nothing says how long that was. */
static void note_broken_link(struct traversal *t, uint32_t edge)
{
    const struct edge *it = &t->tree.edges[edge];
    const struct kind *from = t->tree.nodes[it->from].kind;
    if (gc_pauses != t->pauses_seen && t->pass != PASS_WEAK && t->tree.nodes[it->to].is_chain && from &&
        from->layout > 0)
        t->spoiled = "a collection moved a linked structure during the walk";
}

/* The slow way to an edge's node. An instance also keeps its class alive, and through it the loader. */
static bool resolve(struct traversal *t, uint32_t edge, klass_ptr klass)
{
    struct known_class *known = kinds_admit(&t->kinds, klass);
    const struct kind *kind = known ? kinds_kind_of(&t->kinds, known) : NULL;
    const uint32_t node = kind ? tree_follow(&t->tree, edge, kind) : NO_NODE;
    if (node == NO_NODE || kind->layout < 0)
        note_broken_link(t, edge);
    if (node == NO_NODE)
        return false;
    t->tree.nodes[node].is_chain |= node == t->tree.edges[edge].from && !t->tree.nodes[node].is_flat;
    t->tree.edges[edge].klass = klass;
    t->tree.edges[edge].to = node;
    if (known->can_unload && kind->layout > 0)
        push(t, klass_mirror(klass), tree_link_edge(&t->tree.nodes[node]), false);
    return true;
}

/* A queue marks a consumed link by pointing it at itself, which cuts us off from the rest. Its owner knows the way. */
static void reenter_chain(struct traversal *t, const struct node *node)
{
    const struct node *owner = &t->tree.nodes[t->tree.edges[node->edge].from];
    const uint32_t field = node->edge - owner->first_edge;
    if (owner->kind && field < owner->kind->strong_count && owner->last_object)
        push(t, reference_at(&object_format, owner->last_object + owner->kind->offsets[field]), node->edge, true);
}

/* Links are pushed first. When the queue has grown long, what a link carries then goes in front of the next link, or a
 * long chain would leave all of that waiting. */
static inline void scan_fields(struct traversal *t, const struct object_format *format, uint32_t index,
                               uintptr_t object)
{
    const struct node *node = &t->tree.nodes[index];
    const uint32_t *offsets = node->kind->offsets;
    const uint32_t first_edge = node->first_edge;
    const uint32_t count = node->kind->strong_count;
    const uint64_t head = t->head;
    for (uint32_t i = 0; node->is_chain && i < count; i++) {
        if (t->tree.edges[first_edge + i].to != index)
            continue;
        const uintptr_t target = reference_at(format, object + offsets[i]);
        if (target == object && node->objects > LONG_ARRAY)
            note_broken_link(t, first_edge + i);
        push(t, target, first_edge + i, true);
    }
    const bool goes_first = t->head != head && t->tail - t->head > CHAIN_BACKLOG;
    for (uint32_t i = 0; i < count; i++) {
        const uintptr_t target = reference_at(format, object + offsets[i]);
        if (target == object)
            reenter_chain(t, node);
        else if (target)
            push(t, target, first_edge + i, goes_first);
    }
}

static void scan_elements(struct traversal *t, uintptr_t first, uint32_t count, uint32_t edge)
{
    const struct object_format format = object_format;
    for (uint32_t i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count) {
            const uintptr_t later =
                reference_at(&format, first + (uintptr_t)(i + PREFETCH_AHEAD) * format.reference_bytes);
            __builtin_prefetch(t->marks + (later ? (later - heap_shape.low) / 8 / 64 : 0));
        }
        push(t, reference_at(&format, first + (uintptr_t)i * format.reference_bytes), edge, false);
    }
}

static inline void visit_object(struct traversal *t, const struct object_format *format, uintptr_t object,
                                uint32_t edge)
{
    const uintptr_t moved_to = object_forwardee(object);
    if (moved_to) {
        if (!is_in_heap(moved_to))
            note_broken_link(t, edge);
        push(t, moved_to, edge, true);
        return;
    }
    const klass_ptr klass = object_class(format, object);
    if (t->tree.edges[edge].klass != klass && !resolve(t, edge, klass)) {
        t->totals.bad_references++;
        return;
    }
    const uint32_t index = t->tree.edges[edge].to;
    struct node *node = &t->tree.nodes[index];
    const struct kind *kind = node->kind;
    const uint64_t exact_bytes = kind_object_bytes(format, kind, object);
    const uint64_t size_bytes = rounded_up(exact_bytes, format->alignment_bytes);
    if (size_bytes >= PAGE_BYTES) {
        const struct span last = spaces_span_at(object + size_bytes - 8);
        if (object + size_bytes > last.top) {
            t->totals.bad_references++;
            return;
        }
        if (last.kind == OOMEN__REGION_KIND__REGION_HUMONGOUS)
            t->totals.waste_bytes += spaces_humongous_waste_bytes(size_bytes);
    }
    t->totals.objects++;
    t->totals.bytes += size_bytes;
    node->last_object = object;
    if (t->pass == PASS_STRONG) {
        node->objects++;
        node->bytes += size_bytes;
        node->owned += size_bytes - exact_bytes;
    } else {
        node->cut_bytes += size_bytes;
    }
    const uint64_t hash = address_hash(object);
    if (t->sighting_filter[hash % FILTER_BITS / 64] >> hash % 64 & 1U)
        note_sighting(t, object, index);

    if (kind->role == ROLE_REFERENCE_ARRAY) {
        const uint32_t length = array_length(format, object);
        if (length > LONG_ARRAY)
            traversal_defer(t, &t->long_arrays, object, node->first_edge);
        else
            scan_elements(t, object + array_header_bytes(kind->layout), length, node->first_edge);
    } else if (kind->role != ROLE_PRIMITIVE_ARRAY) {
        scan_fields(t, format, index, object);
        if (kind->role != ROLE_PLAIN)
            t->scan_special(t, node, object);
    }
}

/* Stands still through a pause, in which objects are half moved. */
static void check_conditions(struct traversal *t)
{
    for (uint32_t pauses; (pauses = gc_pauses) % 2 && wait_while(&gc_pauses, pauses, t->deadline_us);) {
    }
    if (gc_progress().compactions != t->compactions_seen)
        t->spoiled = "the collector moved the heap during the walk";
    else if (clock_us() >= t->deadline_us)
        t->spoiled = "the walk ran out of time";
    else if (*t->cancellations != t->cancellations_seen)
        t->spoiled = "the walk was called off";
}

static void drain_queue(struct traversal *t)
{
    const struct object_format format = object_format;
    for (uint32_t until_check = CHECK_EVERY; t->head != t->tail && !t->spoiled;) {
        if (--until_check == 0 || atomic_load_explicit(&gc_pauses, memory_order_relaxed) % 2) {
            until_check = CHECK_EVERY;
            check_conditions(t);
        }
        if (t->tail - t->head > PREFETCH_AHEAD) {
            const uintptr_t later = object_of(t->queue[(t->head + PREFETCH_AHEAD) & t->queue_mask]);
            __builtin_prefetch((const void *)later);
            __builtin_prefetch((const void *)(later + 24));
        }
        const visit next = t->queue[t->head++ & t->queue_mask];
        visit_object(t, &format, object_of(next), (uint32_t)(next >> OFFSET_BITS));
    }
    t->head = t->tail = t->queue_mask + 1 + PAGE_BYTES; /* so the same few pages serve again */
}

/* The piece is counted as fed before it is read, so a fault cannot make it repeat. */
static void feed_long_array(struct traversal *t)
{
    const visit item = t->long_arrays.items[--t->long_arrays.count];
    const uint32_t start = t->long_array_index;
    t->long_array_index = 0;
    const uintptr_t array = object_now(object_of(item));
    const uint32_t edge = (uint32_t)(item >> OFFSET_BITS);
    const struct kind *kind = kinds_of_candidate(&t->kinds, array);
    if (!kind || kind != t->tree.nodes[t->tree.edges[edge].from].kind) {
        t->totals.bad_references += LONG_ARRAY;
        return;
    }
    const uint32_t count = (uint32_t)least(excess(array_length(&object_format, array), start), LONG_ARRAY);
    const size_t own_place = t->long_arrays.count;
    if (count == LONG_ARRAY)
        t->long_arrays.items[t->long_arrays.count++] = visit_of(array, edge);
    scan_elements(t, array + array_header_bytes(kind->layout) + (uintptr_t)start * object_format.reference_bytes, count,
                  edge);
    drain_queue(t);
    if (count < LONG_ARRAY)
        return;
    /* Arrays that were found meanwhile wait until this one is done. */
    visit *top = &t->long_arrays.items[t->long_arrays.count - 1];
    t->long_arrays.items[own_place] = *top;
    *top = visit_of(array, edge);
    t->long_array_index = start + count;
    check_conditions(t);
}

static void drain_all(void *argument)
{
    struct traversal *t = argument;
    drain_queue(t);
    while (t->long_arrays.count > 0 && !t->spoiled)
        feed_long_array(t);
}

void traversal_drain(struct traversal *t)
{
    for (uint32_t faults = 0; !t->spoiled && !helper_try(drain_all, t); faults++) {
        t->totals.bad_references++;
        if (faults == FAULTS_MAX)
            t->spoiled = "the heap changed too much during the walk";
        check_conditions(t);
    }
}

void traversal_drain_list(struct traversal *t, struct visit_list *list)
{
    while (list->count > 0 && !t->spoiled) {
        for (size_t i = 0; i < LONG_ARRAY && list->count > 0; i++) {
            const visit item = list->items[--list->count];
            push(t, object_of(item), (uint32_t)(item >> OFFSET_BITS), false);
        }
        traversal_drain(t);
    }
}
