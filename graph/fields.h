/* Turns the tree of nodes into a tree of the fields that hold much.
 *
 * A field takes in the collections that it leads to, and ends at the first objects that are no part of a collection.
 * The fields of those objects are its children. */
#ifndef OOMEN_GRAPH_FIELDS_H
#define OOMEN_GRAPH_FIELDS_H

#include "graph/subtrees.h"

enum { FIELDS_MAX = 4096, NO_FIELD = 0 };

struct field {
    uint32_t parent;
    uint32_t edge;  /* one of those that it stands for: a collection may lead to the same class in several ways */
    uint32_t nodes; /* the first that it leads to; fields.next_node has the others */
    uint32_t heaviest;
    uint32_t edge_count;
    uint32_t start; /* the node at which its path starts */
    struct amounts amounts;
    double share;
    uint64_t instances, entries;
    uint64_t inner_entries; /* of the collections that are its entries */
    double fill;            /* the share of its bound that is in use; 0 if it has none */
    double lifetime_s;
    double slots, longest; /* of all its collections' tables, and of the longest one */
    uint64_t array_bytes;  /* of its largest single array */
    bool is_copy;          /* it lies in one of many loaders, or in a class that has been loaded many times */
};

struct fields_tree {
    struct subtrees subtrees;
    struct field *list; /* from 1, each after its parent */
    uint32_t count;
    uint32_t *next_node;
    uint16_t *field_of_node; /* set for the nodes that a field leads to directly */
};

/* After the strong pass. Leaves out the fields that hold less than that share. */
void fields_find(struct fields_tree *fields, struct traversal *t, double least_share);

/* What it and the nodes that it works with take from the source. */
size_t fields_reserved_bytes(uint32_t node_count);

#endif
