/* What a walk or a census knows of classes. In the helper process only.
 *
 * A header is believed only if it names a class in this table. Classes with the same name and layout are one kind, so
 * that a class that was loaded a thousand times is counted once. */
#ifndef OOMEN_AGENT_HEAP_CLASS_LAYOUTS_H
#define OOMEN_AGENT_HEAP_CLASS_LAYOUTS_H

#include "agent/hotspot/objects.h"
#include "agent/os/arena.h"

enum role {
    ROLE_PLAIN,
    ROLE_PRIMITIVE_ARRAY,
    ROLE_REFERENCE_ARRAY,
    ROLE_MIRROR,
    ROLE_STACK_CHUNK,
    ROLE_LOADER,
    ROLE_DIRECT_BUFFER,
    ROLE_THREAD_LOCAL,
    ROLE_SOFT, /* the references come last */
    ROLE_WEAK,
    ROLE_PHANTOM,
    ROLE_FINAL,
};

enum { ROLE_FIELDS_MAX = 4 };

struct kind {
    int32_t layout;
    uint8_t role;
    bool is_platform;      /* a class of the JDK, or an array */
    uint16_t strong_count; /* a reference's referent follows them in `offsets` */
    uint32_t *offsets;
    uint32_t role_offsets[ROLE_FIELDS_MAX]; /* of the fields that its role is read from */
    klass_ptr klass;
    uint64_t key;
    struct kind *next;
    uint64_t objects, bytes, padding_bytes; /* for whoever counts; the padding is that of arrays */
};

struct known_class {
    klass_ptr klass;
    struct kind *kind; /* NULL until an instance is met */
    bool can_unload;
    uint64_t name_key; /* 0 until it is asked for */
};

struct kinds {
    struct arena *arena;
    klass_ptr *list; /* the classes that were loaded at the start */
    size_t listed, count, slot_mask;
    struct known_class *slots;
    struct kind **kinds_by_key, *first;
    uint8_t *family_sizes;
};

/* The room that kinds_open may take from an arena. */
#define KINDS_BYTES MIB(96)

void kinds_open(struct kinds *kinds, struct arena *arena);

/* NULL if the class was not listed. Reads nothing of a class that was not. */
struct known_class *kinds_find(struct kinds *kinds, klass_ptr klass);

/* Also admits a class that was loaded since, if it and its mirror point to each other. May fault. */
struct known_class *kinds_admit(struct kinds *kinds, klass_ptr klass);

/* The same for classes of the same name. Past the first few, also for generated ones that differ only in a number. */
uint64_t kinds_name_key(struct kinds *kinds, struct known_class *known);

/* NULL when there is no room. */
struct kind *kinds_kind_of(struct kinds *kinds, struct known_class *known);

/* The kind of what may not be an object at all; NULL if it is not. */
struct kind *kinds_of_candidate(struct kinds *kinds, uintptr_t object);

/* Before alignment. */
static inline uint64_t kind_object_bytes(const struct object_format *format, const struct kind *kind, uintptr_t object)
{
    if (kind->layout < 0)
        return array_bytes(kind->layout, array_length(format, object));
    if (kind->role == ROLE_MIRROR)
        return mirror_bytes(format, object);
    if (kind->role == ROLE_STACK_CHUNK)
        return stack_chunk_bytes(format, kind->layout, peek_u32(object + kind->role_offsets[0]));
    return instance_bytes(kind->layout);
}

#endif
