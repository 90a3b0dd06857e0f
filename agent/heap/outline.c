#include "agent/heap/outline.h"

#include "agent/heap/live_source.h"
#include "agent/heap/roots.h"
#include "agent/os/clock.h"
#include "graph/traversal_loop.h"

#include <string.h>

enum {
    OBJECT_WORDS = 3,
    MOST_REFERENCES = OUTLINE_RECORD_WORDS - OBJECT_WORDS - 2,
    PATIENCE_S = 20,
    POLL_US = 200,
    TEXT_BYTES = 160
};

struct outline {
    struct heap_source source; /* the live one, with a few functions replaced */
    struct outline_ring *ring;
    uint64_t written, room_until;
    bool is_given_up;
    uint32_t class_count;
    const struct class_layout *string;
    size_t count; /* of the record being made, with its first word. A fault in the middle of one just drops it */
    uint64_t record[OUTLINE_RECORD_WORDS];
};

static void add(struct outline *outline, uint64_t word)
{
    outline->record[outline->count++] = word;
}

static void start(struct outline *outline, enum outline_kind kind)
{
    outline->count = 0;
    add(outline, kind);
}

static void add_text(struct outline *outline, const char *text, size_t length)
{
    outline->record[outline->count + length / sizeof(uint64_t)] = 0;
    memcpy(&outline->record[outline->count], text, length);
    outline->count += length / sizeof(uint64_t) + 1;
}

static void await_room(struct outline *outline)
{
    static _Atomic uint32_t never_changes;
    struct outline_ring *ring = outline->ring;
    ring->written = outline->written;
    for (const uint64_t deadline_us = clock_us() + SECONDS_US(PATIENCE_S); !outline->is_given_up;) {
        /* Asking again every few records also tells oomen of them. */
        outline->room_until = least(ring->read + OUTLINE_RING_WORDS, outline->written + OUTLINE_RING_WORDS / 8);
        outline->is_given_up = ring->is_refused || clock_us() > deadline_us;
        if (outline->written + outline->count <= outline->room_until)
            return;
        wait_while(&never_changes, 0, clock_us() + POLL_US);
    }
}

static void send_record(struct outline *outline)
{
    if (outline->written + outline->count > outline->room_until)
        await_room(outline);
    outline->record[0] |= (outline->count - 1) << OUTLINE_KIND_BITS;
    for (size_t i = 0; i < outline->count && !outline->is_given_up; i++)
        outline->ring->words[outline->written++ % OUTLINE_RING_WORDS] = outline->record[i];
}

static void send_with_name(struct outline *outline, const struct name *name)
{
    add_text(outline, name->text, name->length);
    send_record(outline);
}

static uint32_t strong_count(const struct class_layout *layout)
{
    return (uint32_t)least(layout->type.strong_count, MOST_REFERENCES);
}

/* Where the field with that place in the outline is. A reference's referent comes last. */
static uint32_t offset_of(const struct class_layout *layout, uint32_t index)
{
    return layout->offsets[index < strong_count(layout) ? index : layout->type.strong_count];
}

static uint32_t field_count(const struct class_layout *layout)
{
    return strong_count(layout) + (layout->type.role >= ROLE_SOFT);
}

static void send_class(struct outline *outline, struct class_layout *layout)
{
    struct name name;
    const bool is_array = layout->helper < 0;
    name_add_class(name_clear(&name), klass_name(layout->klass));
    start(outline, OUTLINE_CLASS);
    add(outline, layout->type.role);
    add(outline, layout->type.is_collection);
    add(outline, layout->type.is_part);
    add(outline, is_array ? array_header_bytes(layout->helper) : instance_bytes(layout->helper));
    add(outline, is_array ? array_bytes(layout->helper, 1) - array_bytes(layout->helper, 0) : 0);
    send_with_name(outline, &name);
    const uint32_t number = ++outline->class_count;
    if (strcmp(name.text, "java.lang.String") == 0 && outline->ring->wants_texts)
        outline->string = layout;
    for (uint32_t i = 0; i < field_count(layout); i++) {
        if (!klass_name_field(layout->klass, offset_of(layout, i), false, name_clear(&name)))
            name_add(&name, "<internal>");
        start(outline, OUTLINE_FIELD);
        send_with_name(outline, &name);
    }
    layout->outline_number = number;
}

static void send_statics(struct live_heap *heap, uintptr_t mirror)
{
    const klass_ptr klass = mirror_class(&object_format, mirror);
    const struct known_class *known = klass ? class_table_admit(&heap->classes, klass) : NULL;
    struct fields field;
    if (!known || !known->can_unload)
        return;
    for (fields_start(&field, klass); fields_next(&field);) {
        const uintptr_t value = field.is_static && fields_is_reference(&field)
                                    ? reference_at(&object_format, mirror + field.offset_bytes)
                                    : 0;
        if (!value)
            continue;
        struct name name;
        roots_name(&(struct root){OOMEN__ROOT_KIND__ROOT_STATIC, field.offset_bytes, klass}, name_clear(&name));
        start(heap->outline, OUTLINE_STATIC);
        add(heap->outline, value);
        send_with_name(heap->outline, &name);
    }
}

static void add_frames(struct traversal *t, const struct class_layout *layout, uintptr_t chunk)
{
    struct outline *outline = live_heap_of(t)->outline;
    const uintptr_t stack = chunk + instance_bytes(layout->helper);
    const uint32_t words = peek_u32(chunk + layout->role_offsets[0]);
    for (uintptr_t word = peek_u32(chunk + layout->role_offsets[1]); word < words; word++) {
        uintptr_t guesses[GUESSES_MAX];
        for (size_t i = reference_guesses(peek_word(stack + word * 8), guesses);
             i-- > 0 && outline->count < OUTLINE_RECORD_WORDS;)
            add(outline, guesses[i]);
    }
}

static void send_elements(struct traversal *t, const struct heap_class *type, uintptr_t array, uint32_t length)
{
    struct outline *outline = live_heap_of(t)->outline;
    for (uint32_t done = 0; done < length && !outline->is_given_up; send_record(outline))
        for (start(outline, OUTLINE_ELEMENTS); done < length && outline->count < OUTLINE_RECORD_WORDS; done++)
            add(outline, LIVE_SOURCE.element(t, type, array, done));
}

static void send_text(struct outline *outline, uintptr_t string)
{
    struct name whole;
    object_read_string(string, name_clear(&whole));
    start(outline, OUTLINE_TEXT);
    add(outline, string);
    add_text(outline, whole.text, least(whole.length, TEXT_BYTES));
    send_record(outline);
}

static void send_object(struct traversal *t, struct class_layout *layout, uintptr_t object, uint64_t size_bytes)
{
    struct live_heap *heap = live_heap_of(t);
    struct outline *outline = heap->outline;
    if (!layout->outline_number)
        send_class(outline, layout);
    if (layout->type.role == ROLE_MIRROR)
        send_statics(heap, object);
    const klass_ptr klass = object_class(&object_format, object);
    const struct known_class *known = layout->type.is_platform ? NULL : class_table_find(&heap->classes, klass);
    const uint32_t amount = layout->helper < 0 ? array_length(&object_format, object) : (uint32_t)size_bytes;
    start(outline, OUTLINE_OBJECT);
    add(outline, object);
    add(outline, (uint64_t)layout->outline_number << 32U | amount);
    add(outline, known && known->can_unload ? klass_mirror(klass) : 0);
    for (uint32_t i = 0; i < field_count(layout); i++)
        add(outline, reference_at(&object_format, object + offset_of(layout, i)));
    if (layout->type.role == ROLE_STACK_CHUNK)
        add_frames(t, layout, object);
    send_record(outline);
    if (layout->type.role == ROLE_REFERENCE_ARRAY)
        send_elements(t, &layout->type, object, amount);
    else if (layout == outline->string)
        send_text(outline, object);
}

/* The traversal asks for each object's size once. */
static struct object_size size_and_send(struct traversal *t, const struct heap_class *type, object_id object)
{
    const struct object_size size = LIVE_SOURCE.size_of(t, type, object);
    if (size.bytes && !live_heap_of(t)->outline->is_given_up)
        send_object(t, (struct class_layout *)type, object, size.bytes);
    return size;
}

static object_id follow_and_send(const struct traversal *t, object_id object)
{
    struct outline *outline = ((const struct live_heap *)t)->outline;
    const object_id copy = LIVE_SOURCE.moved_to(t, object);
    if (copy) {
        start(outline, OUTLINE_MOVED);
        add(outline, object);
        add(outline, copy);
        send_record(outline);
    }
    return copy;
}

static void follow_objects(void *traversal)
{
    traversal_loop(traversal, ((struct traversal *)traversal)->source);
}

/* In place of the loop. Each object's mark is taken back, so that later roots that hold it are listed too. The values
 * of thread-locals are left for oomen to find. */
static void list_roots(void *traversal)
{
    struct traversal *t = traversal;
    struct outline *outline = live_heap_of(t)->outline;
    while (t->head != t->tail) {
        const visit item = t->queue[t->head++ & t->queue_mask];
        const uint64_t bit = (visit_object(t, item) - t->low) / 8;
        t->marks[bit / 64] &= ~(1ULL << bit % 64);
        const struct root *root =
            visit_edge(item) == FLAT_EDGE ? NULL : t->tree.nodes[t->tree.edges[visit_edge(item)].from].root;
        if (!root || root->kind == OOMEN__ROOT_KIND__ROOT_THREAD_LOCAL)
            continue;
        struct name name;
        roots_name(root, name_clear(&name));
        start(outline, OUTLINE_ROOT);
        add(outline, visit_object(t, item));
        add(outline, root->kind);
        add(outline, root->tenure);
        send_with_name(outline, &name);
    }
}

void outline_begin(struct live_heap *heap, struct outline_ring *ring)
{
    struct outline *outline = heap->outline = ARENA_ARRAY(heap->classes.arena, struct outline, 1);
    if (!outline)
        return;
    outline->ring = ring;
    ring->start = outline->written = ring->written;
    ring->alignment_bytes = object_format.alignment_bytes;
    ring->reference_bytes = object_format.reference_bytes;
    outline->source = LIVE_SOURCE;
    outline->source.loop = list_roots;
    heap->traversal.source = &outline->source;
    roots_traverse(heap->roots, heap, true);
    outline->source.loop = follow_objects;
    outline->source.size_of = size_and_send;
    outline->source.moved_to = follow_and_send;
}

bool outline_end(struct live_heap *heap)
{
    heap->traversal.source = &LIVE_SOURCE;
    if (heap->outline)
        heap->outline->ring->written = heap->outline->written;
    return heap->outline && !heap->outline->is_given_up;
}
