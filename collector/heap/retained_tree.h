/* The dominator tree, with the objects that are held in the same field under the same node made into one node.
 *
 * A node's bytes are exactly what its objects retain. An object that several paths hold hangs below whatever dominates
 * them all, under the field of its first path. A field that recurs stays in the node where it is. */
#ifndef OOMEN_COLLECTOR_HEAP_RETAINED_TREE_H
#define OOMEN_COLLECTOR_HEAP_RETAINED_TREE_H

#include "collector/heap/first_paths.h"

#include <jansson.h>

struct retained_node {
    uint32_t parent, field;
    uint32_t class_name, class_lead; /* the commonest class in the field, by a running majority vote */
    uint32_t instances, depth;
    uint64_t entries, objects, bytes;
    bool is_shared; /* some object at its top is also held from elsewhere */
};

struct retained_tree {
    struct retained_node *nodes; /* each after its parent. The first stands for the whole heap */
    uint32_t count;
};

/* node_of comes with each object's dominator, and leaves with its node. It may be the dominators' own array, after
 * which neither they nor the paths' holders can be used. False when out of memory. Free the tree either way. */
bool retained_tree_grow(const struct object_graph *graph, const struct first_paths *paths, uint32_t *node_of,
                        struct retained_tree *tree);
void retained_tree_free(struct retained_tree *tree);

/* The nodes that retain at least a thousandth of the heap, largest first. NULL when out of memory. */
json_t *retained_tree_value(const struct retained_tree *tree, const struct object_graph *graph);

/* An object with a member for each field that retains much: its sums over the tree, and the field above its largest
 * node. */
json_t *retained_tree_fields(const struct retained_tree *tree, const struct object_graph *graph);

#endif
