/* What the graph needs of a heap, be it a running JVM's, a dump's or a test's.
 *
 * A source embeds a struct traversal in its own state, and finds that state again from the pointer that each function
 * is given. Nothing in graph/ calls malloc, takes a lock or makes a system call, so it can run wherever its source can.
 */
#ifndef OOMEN_GRAPH_HEAP_SOURCE_H
#define OOMEN_GRAPH_HEAP_SOURCE_H

#include "proto/oomen.pb-c.h"

#include <stdbool.h>

struct traversal;
struct node;

/* An object is a multiple of 8 within the traversal's range, and 0 is null. Two classes may share a heap_class. */
typedef uintptr_t object_id;
typedef uintptr_t class_id;

enum role {
    ROLE_PLAIN,
    ROLE_PRIMITIVE_ARRAY,
    ROLE_REFERENCE_ARRAY,
    ROLE_MIRROR,
    ROLE_STACK_CHUNK,
    ROLE_LOADER,
    ROLE_DIRECT_BUFFER,
    ROLE_THREAD_LOCAL,
    ROLE_BOUNDED, /* a collection that has a maximum, or whose entries expire */
    ROLE_SOFT,    /* the references come last */
    ROLE_WEAK,
    ROLE_PHANTOM,
    ROLE_FINAL,
};

/* All classes with one name and layout, so that one that was loaded a thousand times is counted once. */
struct heap_class {
    uint64_t key;
    uint8_t role;
    bool is_platform;      /* a class of the JDK, or an array */
    bool is_collection;    /* it or an ancestor is one by graph/collections.h */
    bool is_part;          /* of a collection, and never one by itself */
    uint16_t strong_count; /* its strong fields; a reference's referent is numbered after them */
};

static inline bool class_is_array(const struct heap_class *type)
{
    return type->role == ROLE_PRIMITIVE_ARRAY || type->role == ROLE_REFERENCE_ARRAY;
}

/* Where a path starts. The source names it from its field, declarer and thread. */
struct root {
    Oomen__RootKind kind;
    uint32_t field;
    uintptr_t declarer; /* the class of a static field, or the method of a local */
    const char *thread_name;
    bool has_many_threads;
    bool is_final;
    Oomen__Tenure tenure;
};

struct object_size {
    uint64_t bytes; /* 0 if the object is not sound */
    uint32_t padding_bytes;
};

typedef void heap_step(void *argument);

struct heap_source {
    /* For each object. graph/traversal_loop.h inlines these. */
    object_id (*moved_to)(const struct traversal *t, object_id object); /* its new copy, else 0 */
    class_id (*class_of)(const struct traversal *t, object_id object);
    struct object_size (*size_of)(struct traversal *t, const struct heap_class *type, object_id object);
    object_id (*field)(const struct traversal *t, const struct heap_class *type, object_id object, uint32_t index);
    uint32_t (*length)(const struct traversal *t, object_id array);
    object_id (*element)(const struct traversal *t, const struct heap_class *type, object_id array, uint32_t index);
    bool (*is_changing)(const struct traversal *t); /* true while `check` would wait */

    /* Calls traversal_loop with this source. Its argument is the traversal. */
    heap_step *loop;

    /* NULL if it is no class. Sets *mirror to the class's own object if the class can be unloaded. */
    const struct heap_class *(*admit)(struct traversal *t, class_id klass, object_id *mirror);
    /* For what may not be an object at all; NULL if it is not. */
    const struct heap_class *(*class_of_candidate)(struct traversal *t, object_id candidate);
    /* For an instance whose class has a role, after its strong fields. */
    void (*scan_special)(struct traversal *t, struct node *node, object_id object);
    /* Adds the roots, and drains them, in the order in which people look for a holder. */
    void (*traverse)(struct traversal *t, bool with_stacks);

    /* Waits while the heap is changing, and sets `spoiled` if the traversal must end. */
    void (*check)(struct traversal *t);
    bool (*may_have_moved)(const struct traversal *t); /* any object, since the traversal began */
    bool (*attempt)(heap_step *step, void *argument);  /* false if the step faulted on the heap */
    uint64_t (*now_us)(void);

    void *(*take)(struct traversal *t, size_t size_bytes); /* zeroed; it lasts as long as the traversal */
    void (*zero_pages)(void *pages, size_t size_bytes);

    bool (*is_final)(const struct heap_class *type, uint32_t index);

    /* Spelt as in a Holder, in memory from `take`. */
    char *(*class_name)(struct traversal *t, const struct heap_class *type);
    char *(*field_name)(struct traversal *t, const struct heap_class *type, uint32_t index);
    char *(*root_name)(struct traversal *t, const struct root *root);
};

static inline uint64_t graph_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* a - b, or 0. */
static inline uint64_t graph_surplus(uint64_t a, uint64_t b)
{
    return a - graph_min(a, b);
}

#endif
