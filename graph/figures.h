/* The few numbers that count besides references: a collection's bound, and the capacity of a direct buffer. A source
 * reads the fields that are named here, and these functions add them to the object's node. */
#ifndef OOMEN_GRAPH_FIGURES_H
#define OOMEN_GRAPH_FIGURES_H

#include "graph/tree.h"

enum bound_figure { BOUND_MAXIMUM, BOUND_USED, BOUND_WRITE_LIFETIME_NS, BOUND_ACCESS_LIFETIME_NS, BOUND_FIELDS };

/* `ancestor` is the name of a class or of one that it extends. Returns a field's name or NULL for each figure, or NULL
 * if that is no bounded collection. A field that holds an array stands for its length. */
const char *const *figures_bound_fields(const char *ancestor);

/* 0 for a number that is negative or the largest of its type, which says that there is no limit. */
static inline uint64_t figures_of_int(uint32_t bits)
{
    return bits < INT32_MAX ? bits : 0;
}

static inline uint64_t figures_of_long(uint64_t bits)
{
    return bits < INT64_MAX / 2 ? bits : 0;
}

/* `has_maximum` says that the class has such a field. */
void figures_add_bound(struct node *node, const uint64_t figures[BOUND_FIELDS], bool has_maximum);

/* Where one field holds both kinds of buffer, its node counts those of the kind that came first. */
void figures_add_buffer(struct node *node, uint64_t capacity_bytes, bool is_mapped);

#endif
