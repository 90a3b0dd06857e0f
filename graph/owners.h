/* Lists the fields that may own a growth, and marks those that this walk alone points to: where what is held splits
 * into many entries. Comparing walks, which tells more, is for the reader of the list. */
#ifndef OOMEN_GRAPH_OWNERS_H
#define OOMEN_GRAPH_OWNERS_H

#include "graph/fields.h"

enum { OWNERS_MAX = 80, NO_OWNER = OWNERS_MAX };

struct owners {
    struct fields_tree fields;
    size_t count;
    uint32_t field_indexes[OWNERS_MAX];
    uint8_t owner_of_field[FIELDS_MAX]; /* the nearest listed one, from the field itself upwards */
    Oomen__Owner messages[OWNERS_MAX], *list[OWNERS_MAX];
};

/* After the strong pass. */
void owners_choose(struct owners *owners, struct traversal *t);

/* The last listed field on the node's path, or NO_OWNER. */
uint32_t owners_above(const struct owners *owners, const struct tree *tree, uint32_t node);

/* The edge on the node's path that this walk alone points to as its owner. */
uint32_t owners_edge_above(const struct owners *owners, const struct tree *tree, uint32_t node);

/* A step of a path; NULL for an array's elements. */
char *owners_name_edge(struct traversal *t, uint32_t edge);

#endif
