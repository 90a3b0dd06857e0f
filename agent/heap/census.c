#include "agent/heap/census.h"

#include "agent/heap/class_totals.h"
#include "agent/hotspot/code.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/os/helper_process.h"

#include "agent/shared/gc_epoch.h"
#include <math.h>
#include <xxhash.h>

enum {
    SLICE_BYTES = 16 * 1024,
    SLICES_MAX = 512,
    CHAINED_HEADERS = 3, /* that must follow one another before we believe that an object starts at an address */
    LISTED_MAX = 24,
    CODE_GROUPS = 1 << 16,
    FIRST_AFTER_S = 1,
    PERIOD_S = 60,
};

struct slicing {
    struct class_table classes;
    struct span span;
    uintptr_t start;
    uint64_t copies;
};

/* 0 unless a sound object starts there. */
static uint64_t object_bytes_at(struct slicing *slicing, uintptr_t at, struct class_layout **layout)
{
    *layout = at + object_format.header_bytes + 4 <= slicing->span.top + 4
                  ? class_table_layout_of_candidate(&slicing->classes, at)
                  : NULL;
    const uint64_t size_bytes =
        *layout ? rounded_up(layout_object_bytes(&object_format, *layout, at), object_format.alignment_bytes) : 0;
    return size_bytes <= slicing->span.top - at ? size_bytes : 0;
}

static bool starts_objects(struct slicing *slicing, uintptr_t at)
{
    struct class_layout *layout;
    for (uint32_t i = 0; i < CHAINED_HEADERS && at < slicing->span.top; i++) {
        const uint64_t size_bytes = object_bytes_at(slicing, at, &layout);
        if (!size_bytes)
            return false;
        at += size_bytes;
    }
    return true;
}

static void count(struct class_layout *layout, uintptr_t object, uint64_t copies)
{
    const uint64_t exact_bytes = layout_object_bytes(&object_format, layout, object);
    const uint64_t size_bytes = rounded_up(exact_bytes, object_format.alignment_bytes);
    layout->objects += copies;
    layout->bytes += copies * size_bytes;
    layout->padding_bytes += copies * (size_bytes - exact_bytes);
}

/* Each object that starts in the slice counts in full. Dead objects of unloaded classes are stepped over. */
static void count_slice(void *argument)
{
    struct slicing *slicing = argument;
    const uintptr_t end = least(slicing->start + SLICE_BYTES, slicing->span.top);
    bool is_in_step = false;
    for (uintptr_t at = slicing->start; at < end;) {
        struct class_layout *layout = NULL;
        const uint64_t size_bytes =
            is_in_step || starts_objects(slicing, at) ? object_bytes_at(slicing, at, &layout) : 0;
        is_in_step = size_bytes != 0;
        if (is_in_step)
            count(layout, at, slicing->copies);
        at += is_in_step ? size_bytes : object_format.alignment_bytes;
    }
}

static void count_humongous(void *argument)
{
    struct slicing *slicing = argument;
    struct class_layout *layout = class_table_layout_of_candidate(&slicing->classes, slicing->span.bottom);
    if (layout)
        count(layout, slicing->span.bottom, 1);
}

/* Eden is full of unfinished TLABs, and trash of what has moved. */
static uint64_t slices_in(struct span span)
{
    const bool is_sliced = span.kind != OOMEN__REGION_KIND__REGION_EDEN &&
                           span.kind != OOMEN__REGION_KIND__REGION_HUMONGOUS &&
                           span.kind < OOMEN__REGION_KIND__REGION_COLLECTION_SET;
    return is_sliced ? (span.top - span.bottom + SLICE_BYTES - 1) / SLICE_BYTES : 0;
}

/* One slice is drawn at random from each run of `copies` of them. */
static void count_heap(void *argument)
{
    struct census *census = argument;
    struct slicing slicing;
    class_table_open(&slicing.classes, &census->arena);
    uint64_t total = 0;
    for (size_t i = 0; i < heap_shape.span_count; i++)
        total += slices_in(spaces_span(i));
    slicing.copies = total / SLICES_MAX + 1;
    uint64_t chance = clock_ns();
    uint64_t run = 0;
    uint64_t next = hash_pair(chance++, 0) % slicing.copies;
    uint64_t first = 0;
    for (size_t i = 0; i < heap_shape.span_count; i++) {
        slicing.span = spaces_span(i);
        if (slicing.span.kind == OOMEN__REGION_KIND__REGION_HUMONGOUS && !slicing.span.continues)
            helper_try(count_humongous, &slicing);
        for (; next < first + slices_in(slicing.span);
             next = ++run * slicing.copies + hash_pair(chance++, 0) % slicing.copies) {
            slicing.start = slicing.span.bottom + (next - first) * SLICE_BYTES;
            helper_try(count_slice, &slicing);
        }
        first += slices_in(slicing.span);
    }
    class_totals_of_heap(&census->census, &slicing.classes, LISTED_MAX);
}

/* Compiled code by class, where generated classes that differ only in a final number are one. */
struct code_group {
    uint64_t key, methods, bytes;
    klass_ptr klass;
};

struct code_count {
    struct census *census;
    struct code_group *groups, **used;
    size_t used_count;
    blob_ptr blob;
    uint64_t size_bytes;
};

static void count_method(void *argument)
{
    struct code_count *code = argument;
    const klass_ptr klass = method_holder(code_blob_method(code->blob));
    struct name name;
    name_add_class(name_clear(&name), klass_name(klass));
    while (name.length > 1 && name.text[name.length - 1] >= '0' && name.text[name.length - 1] <= '9')
        name.length--;
    const uint64_t key = XXH3_64bits(name.text, name.length) | 1U;
    size_t at = key / 2 % CODE_GROUPS;
    while (code->groups[at].key && code->groups[at].key != key)
        at = (at + 1) % CODE_GROUPS;
    struct code_group *group = &code->groups[at];
    if (!group->key && code->used_count == CODE_GROUPS / 2)
        return;
    if (!group->key)
        code->used[code->used_count++] = group;
    *group = (struct code_group){key, group->methods + 1, group->bytes + code->size_bytes, klass};
}

static void count_blob(void *argument, blob_ptr blob, uint64_t size_bytes)
{
    struct code_count *code = argument;
    code->blob = blob;
    code->size_bytes = size_bytes;
    if (code_blob_is_method(blob) && code_blob_method(blob))
        helper_try(count_method, code);
}

static void list_group(void *argument)
{
    struct code_count *code = argument;
    const struct code_group *group = code->used[code->used_count];
    struct arena *arena = &code->census->arena;
    Oomen__ClassTotal *total = class_totals_insert(&code->census->census, arena, group->bytes, LISTED_MAX);
    if (!total)
        return;
    SET(total, objects, group->methods);
    struct name name;
    name_add_class(name_clear(&name), klass_name(group->klass));
    total->name = arena_copy_text(arena, name.text);
    const uintptr_t loader = objects_can_be_followed() ? klass_loader(group->klass) : 0;
    if (!loader)
        return;
    name_add_class(name_clear(&name), klass_name(object_class(&object_format, loader)));
    total->loader = arena_copy_text(arena, name.text);
}

static void count_code(void *argument)
{
    struct census *census = argument;
    struct code_count code = {census, ARENA_ARRAY(&census->arena, struct code_group, CODE_GROUPS),
                              ARENA_ARRAY(&census->arena, struct code_group *, CODE_GROUPS)};
    census->census.has_total_bytes = 1;
    for (size_t heap = 0; heap < code_heap_count(); heap++)
        census->census.total_bytes += code_heap_visit(heap, count_blob, &code);
    while (code.used_count-- > 0)
        helper_try(list_group, &code);
}

bool census_take(struct census *census, Oomen__Area area)
{
    const bool is_heap = area == OOMEN__AREA__AREA_HEAP;
    const uint32_t pauses = gc_pauses;
    if (is_heap ? !objects_can_be_followed() || pauses % 2 : !hotspot_has(HOTSPOT_CODE | HOTSPOT_METADATA))
        return false;
    if (!arena_open(&census->arena, CLASS_TABLE_BYTES))
        return false;
    oomen__census__init(&census->census);
    census->census.area = area;
    if (helper_run(is_heap ? count_heap : count_code, census) && (!is_heap || !gc_has_paused_since(pauses)))
        return true;
    census_free(census);
    return false;
}

void census_free(struct census *census)
{
    arena_close(&census->arena);
}

bool census_take_if_due(struct census *census, bool is_urged)
{
    static uint32_t counted_pauses;
    static uint64_t next_us;
    const uint32_t pauses = gc_pauses;
    if (pauses == counted_pauses ||
        clock_us() < (is_urged ? SECONDS_US(FIRST_AFTER_S) : most(next_us, SECONDS_US(FIRST_AFTER_S))))
        return false;
    /* Each is put off for as long as the JVM has run, up to the period: a young one changes fastest. */
    next_us = clock_us() + least(clock_us(), SECONDS_US(PERIOD_S));
    if (!census_take(census, OOMEN__AREA__AREA_HEAP))
        return false;
    counted_pauses = pauses;
    return true;
}
