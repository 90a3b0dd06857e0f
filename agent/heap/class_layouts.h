/* What a walk or a census knows of classes. In the helper process only.
 *
 * A header is believed only if it names a class in this table. Classes with the same name and layout share one
 * class_layout, so that a class that was loaded a thousand times is counted once. */
#ifndef OOMEN_AGENT_HEAP_CLASS_LAYOUTS_H
#define OOMEN_AGENT_HEAP_CLASS_LAYOUTS_H

#include "agent/heap/bounds.h"
#include "agent/os/arena.h"
#include "graph/heap_source.h"

enum { ROLE_FIELDS_MAX = 4 };

/* Of the classes with ROLE_DIRECT_BUFFER: a session keeps an Arena's mappings, and each mapping has one unmapper. */
enum buffer_kind { BUFFER_BYTES, BUFFER_SESSION, BUFFER_UNMAPPER };

struct class_layout {
    struct heap_class type;                 /* first, so that the graph's view of it leads back here */
    int32_t helper;                         /* HotSpot's layout helper: positive for instances, negative for arrays */
    uint32_t *offsets;                      /* of the strong fields, then of a reference's referent */
    uint32_t role_offsets[ROLE_FIELDS_MAX]; /* of the fields that its role is read from */
    enum buffer_kind buffer_kind;
    struct bound_layout bound;
    klass_ptr klass;
    struct class_layout *next;
    uint32_t outline_number;                /* 0 until an outline has described it */
    uint64_t objects, bytes, padding_bytes; /* for whoever counts; the padding is that of arrays */
};

struct known_class {
    klass_ptr klass;
    struct class_layout *layout; /* NULL until an instance is met */
    bool can_unload;
    uint64_t name_key; /* 0 until it is asked for */
};

struct class_table {
    struct arena *arena;
    klass_ptr *list; /* the classes that were loaded at the start */
    size_t listed, count, slot_mask;
    struct known_class *slots;
    struct class_layout **layouts_by_key, *first;
    uint8_t *family_sizes;
};

/* The room that class_table_open may take from an arena. */
#define CLASS_TABLE_BYTES MIB(96)

void class_table_open(struct class_table *classes, struct arena *arena);

/* NULL if the class was not listed. Reads nothing of a class that was not. */
struct known_class *class_table_find(struct class_table *classes, klass_ptr klass);

/* Also admits a class that was loaded since, if it and its mirror point to each other. May fault. */
struct known_class *class_table_admit(struct class_table *classes, klass_ptr klass);

/* The same for classes of the same name. Past the first few, also for generated ones that differ only in a number. */
uint64_t class_table_name_key(struct class_table *classes, struct known_class *known);

/* The same for classes whose names differ only in their digits. */
uint64_t class_family_key(klass_ptr klass);

/* NULL when there is no room. */
struct class_layout *class_table_layout_of(struct class_table *classes, struct known_class *known);

/* The layout of what may not be an object at all; NULL if it is not. */
struct class_layout *class_table_layout_of_candidate(struct class_table *classes, uintptr_t object);

static inline const struct class_layout *layout_of_type(const struct heap_class *type)
{
    return (const struct class_layout *)type;
}

/* Before alignment. */
static inline uint64_t layout_object_bytes(const struct object_format *format, const struct class_layout *layout,
                                           uintptr_t object)
{
    if (layout->helper < 0)
        return array_bytes(layout->helper, array_length(format, object));
    if (layout->type.role == ROLE_MIRROR)
        return mirror_bytes(format, object);
    if (layout->type.role == ROLE_STACK_CHUNK)
        return stack_chunk_bytes(format, layout->helper, peek_u32(object + layout->role_offsets[0]));
    return instance_bytes(layout->helper);
}

#endif
