/* The tree of paths from the roots.
 *
 * A node stands for all objects of one class that were first reached by one path, and has an edge for each field of
 * that class. Repeats are folded, so a list of a million links is one node. When the tree is full, further objects are
 * counted in flat nodes, which have a class but no path. */
#ifndef OOMEN_GRAPH_TREE_H
#define OOMEN_GRAPH_TREE_H

#include "graph/heap_source.h"

struct node {
    const struct heap_class *type; /* NULL for a root */
    uint32_t edge;                 /* that leads here */
    uint32_t first_edge;
    uint64_t objects, bytes; /* a static field below a class counts as objects the copies of that class */
    uint64_t cut_bytes;      /* the bytes when one edge is cut */
    union {
        uint64_t owned; /* direct bytes, classes, an array's padding, or a bounded collection's maximum */
        struct root *root;
    };
    union {
        object_id last_object;
        uint64_t root_key;
    };
    float used; /* of that maximum; an array of references counts its length */
    union {
        float lifetime_s; /* of a bounded collection's entries; 0 if they do not expire */
        float longest;    /* of its arrays of references, if one is long */
    };
    uint32_t next_in_bucket;
    bool is_flat;
    bool is_chain;  /* its objects link to one another */
    bool is_mapped; /* the bytes that its buffers own are mappings of files */
};

/* Remembers the class that last came through it, as the next one is nearly always the same. */
struct edge {
    class_id klass;
    uint32_t from, to;
};

enum { NO_NODE = 0, FLAT_EDGE = 0, EDGE_BITS = 26, TREE_BYTES_PER_NODE = 192 };

struct tree {
    struct node *nodes;
    struct root *roots;
    struct edge *edges;
    uint32_t *buckets;
    uint32_t root_count, node_count, node_limit, edge_count, edge_limit, bucket_mask;
    bool is_counted; /* the strong pass is over */
};

size_t tree_reserved_bytes(uint32_t node_limit);
/* `memory` is zeroed, and has the reserved size. */
void tree_open(struct tree *tree, void *memory, uint32_t node_limit, size_t class_count);

/* The one edge of the root with this key, which is made from `root` if it is new. */
uint32_t tree_root_edge(struct tree *tree, uint64_t key, const struct root *root);

/* The same for a static field of a class that can be unloaded, which hangs below the node of its class's object. */
uint32_t tree_static_edge(struct tree *tree, const struct node *mirror, uint64_t key, const struct root *root);

/* True for the same field of the same class of object. */
bool tree_edges_match(const struct tree *tree, uint32_t a, uint32_t b);

/* NO_NODE only when even the flat nodes are used up. */
uint32_t tree_follow(struct tree *tree, uint32_t edge, const struct heap_class *type);

/* An array's elements, a stack chunk's frames or an instance's class. It comes after the fields and the referent. */
static inline uint32_t tree_link_edge(const struct node *node)
{
    return node->first_edge + node->type->strong_count + (node->type->role >= ROLE_SOFT);
}

enum { COPIES_OF_NOTE = 3 };

/* A static field starts a path of its own, unless its class has been loaded so often that the copies are the news. */
static inline bool tree_starts_path(const struct node *node)
{

    return !node->type && node->objects < COPIES_OF_NOTE;
}

static inline uint32_t tree_parent(const struct tree *tree, uint32_t node)
{
    return tree_starts_path(&tree->nodes[node]) ? NO_NODE : tree->edges[tree->nodes[node].edge].from;
}

#endif
