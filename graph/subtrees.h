/* What lies below each node of a finished tree. */
#ifndef OOMEN_GRAPH_SUBTREES_H
#define OOMEN_GRAPH_SUBTREES_H

#include "graph/traversal.h"

struct amounts {
    uint64_t bytes, direct_bytes, mapped_bytes;
    uint32_t classes, loaders;
};

struct subtree {
    struct amounts amounts; /* with the node's own */
    uint32_t first_child, next_sibling;
    uint32_t heaviest; /* the node in it with the most bytes */
};

struct subtrees {
    struct subtree *of; /* by node. The children of NO_NODE are the nodes that start a path */
    struct amounts all;
};

void subtrees_sum(struct subtrees *subtrees, struct traversal *t);

void amounts_add(struct amounts *sum, struct amounts more);

/* The largest share that the amounts are of all bytes, all direct bytes or all classes. */
double subtrees_share(const struct subtrees *subtrees, struct amounts amounts);

#endif
