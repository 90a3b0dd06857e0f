#include "agent/heap/live_source.h"

#include "agent/heap/roots.h"
#include "agent/heap/special_objects.h"
#include "agent/heap/walk_budget.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/os/helper_process.h"
#include "agent/shared/gc_epoch.h"
#include "graph/traversal_loop.h"

/* The end of a smaller object is not checked against its space, as a wrong size would add little. */
enum { CHECKED_SIZE_BYTES = 4096 };

const char LIVE_SOURCE_OUT_OF_TIME[] = "the walk ran out of time";

struct heap_extent live_source_extent(void)
{
    return (struct heap_extent){heap_shape.low, heap_shape.high, heap_shape.max_bytes};
}

LOOP_INLINE object_id moved_to(const struct traversal *t, object_id object)
{
    (void)t;
    return object_forwardee(object);
}

LOOP_INLINE class_id class_of(const struct traversal *t, object_id object)
{
    (void)t;
    return object_class(&object_format, object);
}

static bool note_large_object(struct live_heap *heap, object_id object, uint64_t size_bytes)
{
    const struct span last = spaces_span_at(object + size_bytes - 8);
    if (object + size_bytes > last.top)
        return false;
    if (last.kind == OOMEN__REGION_KIND__REGION_HUMONGOUS)
        heap->waste_bytes += spaces_humongous_waste_bytes(size_bytes);
    return true;
}

LOOP_INLINE struct object_size size_of(struct traversal *t, const struct heap_class *type, object_id object)
{
    const uint64_t exact_bytes = layout_object_bytes(&object_format, layout_of_type(type), object);
    const uint64_t size_bytes = rounded_up(exact_bytes, object_format.alignment_bytes);
    if (size_bytes >= CHECKED_SIZE_BYTES && !note_large_object(live_heap_of(t), object, size_bytes))
        return (struct object_size){0};
    return (struct object_size){size_bytes, (uint32_t)(size_bytes - exact_bytes)};
}

LOOP_INLINE object_id field(const struct traversal *t, const struct heap_class *type, object_id object, uint32_t index)
{
    (void)t;
    return reference_at(&object_format, object + layout_of_type(type)->offsets[index]);
}

LOOP_INLINE uint32_t length(const struct traversal *t, object_id array)
{
    (void)t;
    return array_length(&object_format, array);
}

LOOP_INLINE object_id element(const struct traversal *t, const struct heap_class *type, object_id array, uint32_t index)
{
    (void)t;
    return reference_at(&object_format, array + array_header_bytes(layout_of_type(type)->helper) +
                                            (uintptr_t)index * object_format.reference_bytes);
}

LOOP_INLINE bool is_changing(const struct traversal *t)
{
    (void)t;
    return atomic_load_explicit(&gc_pauses, memory_order_relaxed) % 2;
}

static const struct heap_class *admit(struct traversal *t, class_id klass, object_id *mirror)
{
    struct class_table *classes = &live_heap_of(t)->classes;
    struct known_class *known = class_table_admit(classes, klass);
    const struct class_layout *layout = known ? class_table_layout_of(classes, known) : NULL;
    if (layout && known->can_unload)
        *mirror = klass_mirror(klass);
    return layout ? &layout->type : NULL;
}

/* Any word may look like a compact header, so what it describes must also fit where it lies. */
static const struct heap_class *class_of_candidate(struct traversal *t, object_id candidate)
{
    const struct span span = spaces_span_at(candidate);
    /* A compressed -1 leads to the heap's last word, where the rest of a header cannot be read. */
    const struct class_layout *layout = candidate + object_format.header_bytes <= span.top
                                            ? class_table_layout_of_candidate(&live_heap_of(t)->classes, candidate)
                                            : NULL;
    if (!layout)
        return NULL;
    const bool fits = span.kind == OOMEN__REGION_KIND__REGION_HUMONGOUS
                          ? candidate == span.bottom && !span.continues
                          : (layout->helper >= 0 || candidate + array_header_bytes(layout->helper) <= span.top) &&
                                layout_object_bytes(&object_format, layout, candidate) <= span.top - candidate;
    return fits ? &layout->type : NULL;
}

static void traverse(struct traversal *t, bool with_stacks)
{
    roots_traverse(live_heap_of(t)->roots, live_heap_of(t), with_stacks);
}

/* How long a heap dump would take is judged by the size of the objects that have been met so far. */
static bool has_held_too_long(const struct live_heap *heap)
{
    const struct traversal *t = &heap->traversal;
    return heap->held_bytes && t->pass == PASS_STRONG &&
           clock_us() - heap->held_since_us >
               walk_budget_for_objects_us(heap->held_bytes,
                                          (double)t->totals.objects / (double)most(t->totals.bytes, 1));
}

/* Stands still through a pause, in which objects are half moved. */
static void check(struct traversal *t)
{
    const struct live_heap *heap = live_heap_of(t);
    uint32_t pauses = gc_pauses;
    while (pauses % 2 && wait_while(&gc_pauses, pauses, t->deadline_us))
        pauses = gc_pauses;
    if (gc_progress().compactions != heap->compactions_seen)
        t->spoiled = "the collector moved the heap during the walk";
    else if (clock_us() >= t->deadline_us || has_held_too_long(heap))
        t->spoiled = LIVE_SOURCE_OUT_OF_TIME;
    else if (live_heap_is_called_off(heap))
        t->spoiled = "the walk was called off";
}

/* Nearly every heap has compressed references and classes. Its loop is compiled apart, knowing that. */
LOOP_INLINE struct object_format compressed_format(void)
{
    struct object_format format = object_format;
    format.compressed_references = format.compressed_classes = true;
    format.reference_bytes = sizeof(uint32_t);
    return format;
}

LOOP_INLINE class_id compressed_class_of(const struct traversal *t, object_id object)
{
    (void)t;
    const struct object_format format = compressed_format();
    return object_class(&format, object);
}

LOOP_INLINE object_id compressed_field(const struct traversal *t, const struct heap_class *type, object_id object,
                                       uint32_t index)
{
    (void)t;
    return reference_decode(&object_format, peek_u32(object + layout_of_type(type)->offsets[index]));
}

LOOP_INLINE object_id compressed_element(const struct traversal *t, const struct heap_class *type, object_id array,
                                         uint32_t index)
{
    (void)t;
    return reference_decode(
        &object_format, peek_u32(array + array_header_bytes(layout_of_type(type)->helper) + index * sizeof(uint32_t)));
}

static void loop(void *traversal)
{
    static const struct heap_source compressed = {moved_to,
                                                  compressed_class_of,
                                                  size_of,
                                                  compressed_field,
                                                  length,
                                                  compressed_element,
                                                  is_changing,
                                                  .class_of_candidate = class_of_candidate,
                                                  .scan_special = special_objects_scan,
                                                  .check = check};
    if (object_format.compressed_references && object_format.compressed_classes)
        traversal_loop(traversal, &compressed);
    else
        traversal_loop(traversal, &LIVE_SOURCE);
}

static bool may_have_moved(const struct traversal *t)
{
    return gc_pauses != ((const struct live_heap *)t)->pauses_seen;
}

static void *take(struct traversal *t, size_t size_bytes)
{
    return arena_take(live_heap_of(t)->classes.arena, size_bytes);
}

static bool is_final(const struct heap_class *type, uint32_t index)
{
    return klass_field_is_final(layout_of_type(type)->klass, layout_of_type(type)->offsets[index]);
}

static char *keep(struct traversal *t, const struct name *name)
{
    return arena_copy_text(live_heap_of(t)->classes.arena, name->text);
}

static char *class_name(struct traversal *t, const struct heap_class *type)
{
    struct name name;
    name_add_class(name_clear(&name), klass_name(layout_of_type(type)->klass));
    return keep(t, &name);
}

static char *field_name(struct traversal *t, const struct heap_class *type, uint32_t index)
{
    struct name name;
    if (!klass_name_field(layout_of_type(type)->klass, layout_of_type(type)->offsets[index], false, name_clear(&name)))
        name_add(&name, "<internal>");
    return keep(t, &name);
}

static char *root_name(struct traversal *t, const struct root *root)
{
    struct name name;
    roots_name(root, name_clear(&name));
    return keep(t, &name);
}

const struct heap_source LIVE_SOURCE = {
    .moved_to = moved_to,
    .class_of = class_of,
    .size_of = size_of,
    .field = field,
    .length = length,
    .element = element,
    .is_changing = is_changing,
    .loop = loop,
    .admit = admit,
    .class_of_candidate = class_of_candidate,
    .scan_special = special_objects_scan,
    .traverse = traverse,
    .check = check,
    .may_have_moved = may_have_moved,
    .attempt = helper_try,
    .now_us = clock_us,
    .take = take,
    .zero_pages = pages_zero,
    .is_final = is_final,
    .class_name = class_name,
    .field_name = field_name,
    .root_name = root_name,
};
