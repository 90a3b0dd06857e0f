/* The first strong path to each object, breadth first and in the order of the roots, and the field that it is held in.
 *
 * An object inside a collection is held in the field that holds the collection. It takes 7 bytes for each object,
 * and 4 more for a shared one: the holder of any other is its dominator. */
#ifndef OOMEN_COLLECTOR_HEAP_FIRST_PATHS_H
#define OOMEN_COLLECTOR_HEAP_FIRST_PATHS_H

#include "collector/heap/dominators.h"

enum place {
    PLACE_REACHED = 1,
    PLACE_IN_FIELD = 2,  /* the field or the root points to it directly */
    PLACE_STRUCTURE = 4, /* it is that field's collection, or a table or a link of it, and not inside an entry */
};

struct first_paths {
    uint32_t *order; /* the reachable objects, each after its holder and so after its dominator */
    uint32_t count;
    const struct dominators *dominators;
    uint32_t *shared_before;            /* the count of shared objects before each word of their bits */
    uint32_t *holders_of_shared;        /* in the order of the objects */
    uint16_t *field_lows, *field_highs; /* the halves of a name. The second is NULL if no name needs it */
    uint8_t *place_of;
    uint8_t *part_of_type;
};

/* Borrows the dominators. False when out of memory. Free the result either way. */
bool first_paths_find(const struct object_graph *graph, const struct dominators *dominators, struct first_paths *paths);
void first_paths_free(struct first_paths *paths);

/* A name. */
static inline uint32_t first_paths_field(const struct first_paths *paths, uint32_t object)
{
    return paths->field_lows[object] | (paths->field_highs ? (uint32_t)paths->field_highs[object] << 16U : 0);
}

/* 0 for a root. */
uint32_t first_paths_holder(const struct first_paths *paths, uint32_t object);

/* True for a collection's node that stands for one entry. */
bool first_paths_is_entry(const struct first_paths *paths, const struct object_graph *graph, uint32_t object);

/* How many entries of its field the object stands for: one for a map's node, and its elements for a list's array. */
uint32_t first_paths_entries(const struct first_paths *paths, const struct object_graph *graph, uint32_t object);

#endif
