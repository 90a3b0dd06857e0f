#include "graph/traversal.h"

enum {
    FAULTS_MAX = 20000,
    LIST_PIECE = 2048,
    LARGEST_PAGE_BYTES = 64 * 1024,
    SMALL_TABLES_BYTES = 1 << 20,
    SMALLEST_REFERENCE_BYTES = 32,
};

bool traversal_can_span(struct heap_extent extent)
{
    return (extent.high - extent.low) / 8 <= 1ULL << VISIT_OFFSET_BITS;
}

/* Only the part of the ring that a walk goes through becomes resident. */
static uint64_t queue_length(struct heap_extent extent)
{
    uint64_t length = 1U << 18U;
    while (length < extent.max_bytes / 4096)
        length *= 2;
    return length;
}

static size_t list_capacity(struct heap_extent extent)
{
    return extent.max_bytes / SMALLEST_REFERENCE_BYTES / 4;
}

size_t traversal_reserved_bytes(struct heap_extent extent, uint32_t node_limit)
{
    return (extent.high - extent.low) / 64 + (queue_length(extent) + 4 * list_capacity(extent)) * sizeof(visit) +
           tree_reserved_bytes(node_limit) + SMALL_TABLES_BYTES;
}

uint64_t traversal_resident_bytes(struct heap_extent extent, uint64_t used_bytes)
{
    return used_bytes / 64 + graph_min(queue_length(extent) * sizeof(visit), used_bytes / 4);
}

static uint64_t in_whole_pages(uint64_t bytes)
{
    return (bytes + LARGEST_PAGE_BYTES - 1) / LARGEST_PAGE_BYTES * LARGEST_PAGE_BYTES;
}

void traversal_open(struct traversal *t, const struct heap_source *source, struct heap_extent extent,
                    uint32_t node_limit, size_t class_count)
{
    t->source = source;
    t->low = extent.low;
    t->span_bytes = extent.high - extent.low;
    tree_open(&t->tree, source->take(t, tree_reserved_bytes(node_limit)), node_limit, class_count);
    t->mark_bytes = in_whole_pages(t->span_bytes / 64 + 1);
    t->marks = (uint64_t *)in_whole_pages((uintptr_t)source->take(t, t->mark_bytes + LARGEST_PAGE_BYTES));
    t->queue = TRAVERSAL_TAKE(t, visit, queue_length(extent));
    t->queue_mask = queue_length(extent) - 1;
    struct visit_list *const lists[] = {&t->soft, &t->weak, &t->backlog, &t->long_arrays};
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++)
        *lists[i] = (struct visit_list){TRAVERSAL_TAKE(t, visit, list_capacity(extent)), 0, list_capacity(extent)};
    t->watch_filter = TRAVERSAL_TAKE(t, uint64_t, WATCH_FILTER_BITS / 64);
    t->watch_slots = TRAVERSAL_TAKE(t, uint16_t, WATCH_SLOTS);
    t->cut_edge = UINT32_MAX;
}

void traversal_restart(struct traversal *t, uint32_t cut_edge)
{
    t->source->zero_pages(t->marks, t->mark_bytes);
    for (uint32_t i = 0; i < t->tree.edge_count; i++)
        t->tree.edges[i].klass = 0;
    for (uint32_t i = 0; i < t->tree.node_count; i++)
        t->tree.nodes[i].cut_bytes = 0;
    t->totals = (struct traversal_totals){0};
    t->backlog.count = 0;
    t->pass = PASS_CUT;
    t->tree.is_counted = true;
    t->cut_edge = cut_edge;
}

void traversal_watch(struct traversal *t, struct watch *watches, size_t count)
{
    t->watches = watches;
    for (size_t i = 0; i < count; i++) {
        if (!watches[i].object)
            continue;
        uint64_t hash = watch_hash(watches[i].object);
        t->watch_filter[hash % WATCH_FILTER_BITS / 64] |= 1ULL << hash % 64;
        while (t->watch_slots[hash % WATCH_SLOTS])
            hash++;
        t->watch_slots[hash % WATCH_SLOTS] = (uint16_t)(i + 1);
    }
}

void traversal_note_watched(struct traversal *t, object_id object, uint32_t node)
{
    for (uint64_t hash = watch_hash(object); t->watch_slots[hash % WATCH_SLOTS]; hash++) {
        struct watch *watch = &t->watches[t->watch_slots[hash % WATCH_SLOTS] - 1];
        if (watch->object == object && t->pass != PASS_CUT)
            *watch = (struct watch){object, node, t->pass == PASS_STRONG};
    }
}

void traversal_add(struct traversal *t, object_id object, uint32_t edge)
{
    traversal_push(t, object, edge, false);
}

void traversal_add_candidate(struct traversal *t, object_id candidate, uint32_t edge)
{
    if (traversal_spans(t, candidate) && !traversal_has_marked(t, candidate) &&
        t->source->class_of_candidate(t, candidate))
        traversal_push(t, candidate, edge, false);
}

void traversal_defer(struct traversal *t, struct visit_list *list, object_id object, uint32_t edge)
{
    if (!traversal_spans(t, object))
        return;
    if (list->count < list->capacity)
        list->items[list->count++] = visit_of(t, object, edge);
    else if (list != &t->weak)
        t->spoiled = "the heap has more references than the walker has room for";
}

void traversal_note_broken_link(struct traversal *t, uint32_t edge)
{
    const struct edge *it = &t->tree.edges[edge];
    const struct heap_class *from = t->tree.nodes[it->from].type;
    if (t->source->may_have_moved(t) && t->pass != PASS_WEAK && t->tree.nodes[it->to].is_chain && from &&
        !class_is_array(from))
        t->spoiled = "a collection moved a linked structure during the walk";
}

/* An instance also keeps its class alive, and through it the loader. */
bool traversal_resolve(struct traversal *t, uint32_t edge, class_id klass)
{
    object_id mirror = 0;
    const struct heap_class *type = t->source->admit(t, klass, &mirror);
    const uint32_t node = type ? tree_follow(&t->tree, edge, type) : NO_NODE;
    if (node == NO_NODE || class_is_array(type))
        traversal_note_broken_link(t, edge);
    if (node == NO_NODE)
        return false;
    t->tree.nodes[node].is_chain |= node == t->tree.edges[edge].from && !t->tree.nodes[node].is_flat;
    t->tree.edges[edge].klass = klass;
    t->tree.edges[edge].to = node;
    if (!class_is_array(type))
        traversal_push(t, mirror, tree_link_edge(&t->tree.nodes[node]), false);
    return true;
}

void traversal_reenter_chain(struct traversal *t, const struct node *node)
{
    const struct node *owner = &t->tree.nodes[t->tree.edges[node->edge].from];
    const uint32_t field = node->edge - owner->first_edge;
    if (owner->type && field < owner->type->strong_count && owner->last_object)
        traversal_push(t, t->source->field(t, owner->type, owner->last_object, field), node->edge, true);
}

void traversal_drain(struct traversal *t)
{
    for (uint32_t faults = 0; !t->spoiled && !t->source->attempt(t->source->loop, t); faults++) {
        t->totals.bad_references++;
        if (faults == FAULTS_MAX)
            t->spoiled = "the heap changed too much during the walk";
        t->source->check(t);
    }
}

void traversal_drain_list(struct traversal *t, struct visit_list *list)
{
    while (list->count > 0 && !t->spoiled) {
        for (size_t i = 0; i < LIST_PIECE && list->count > 0; i++) {
            const visit item = list->items[--list->count];
            traversal_push(t, visit_object(t, item), visit_edge(item), false);
        }
        traversal_drain(t);
    }
}
