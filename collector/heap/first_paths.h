/* The first strong path to each object, breadth first and in the order of the roots, and the field that it is held in.
 *
 * An object inside a collection is held in the field that holds the collection. It takes 13 bytes for each object. */
#ifndef OOMEN_COLLECTOR_HEAP_FIRST_PATHS_H
#define OOMEN_COLLECTOR_HEAP_FIRST_PATHS_H

#include "collector/heap/object_graph.h"

enum place {
    PLACE_REACHED = 1,
    PLACE_IN_FIELD = 2,  /* the field or the root points to it directly */
    PLACE_STRUCTURE = 4, /* it is that field's collection, or a table or a link of it, and not inside an entry */
};

struct first_paths {
    uint32_t *order; /* the reachable objects, each after its holder and so after its dominator */
    uint32_t count;
    uint32_t *holder_of; /* 0 for a root */
    uint32_t *field_of;  /* a name */
    uint8_t *place_of;
    uint8_t *part_of_type;
};

/* False when out of memory. Free the result either way. */
bool first_paths_find(const struct object_graph *graph, struct first_paths *paths);
void first_paths_free(struct first_paths *paths);

/* True for a collection's node that stands for one entry. */
bool first_paths_is_entry(const struct first_paths *paths, const struct object_graph *graph, uint32_t object);

/* How many entries of its field the object stands for: one for a map's node, and its elements for a list's array. */
uint32_t first_paths_entries(const struct first_paths *paths, const struct object_graph *graph, uint32_t object);

#endif
