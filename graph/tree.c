#include "graph/tree.h"

#include <string.h>

enum { FLAT_NODES = 1 << 15, EDGES_PER_NODE = 8, ANCESTORS_SEARCHED = 64 };

static uint32_t edge_limit_for(uint32_t node_limit)
{
    return (uint32_t)graph_min((uint64_t)EDGES_PER_NODE * (node_limit + FLAT_NODES), 1U << EDGE_BITS);
}

size_t tree_reserved_bytes(uint32_t node_limit)
{
    return (node_limit + FLAT_NODES) * (sizeof(struct node) + sizeof(struct root) + 2 * sizeof(uint32_t)) +
           edge_limit_for(node_limit) * sizeof(struct edge);
}

void tree_open(struct tree *tree, void *memory, uint32_t node_limit, size_t class_count)
{
    uint32_t bucket_count = 4096;
    while (bucket_count < graph_min(8 * class_count, node_limit))
        bucket_count *= 2;
    *tree = (struct tree){.nodes = memory,
                          .node_count = 1,
                          .node_limit = node_limit,
                          .edge_count = 1,
                          .edge_limit = edge_limit_for(node_limit),
                          .bucket_mask = bucket_count - 1};
    tree->roots = (struct root *)(tree->nodes + node_limit + FLAT_NODES);
    tree->edges = (struct edge *)(tree->roots + node_limit + FLAT_NODES);
    tree->buckets = (uint32_t *)(tree->edges + tree->edge_limit);
    tree->nodes[NO_NODE].is_flat = true; /* where FLAT_EDGE comes from */
}

static bool is_full(const struct tree *tree)
{
    return tree->node_count >= tree->node_limit || tree->edge_count >= tree->edge_limit - EDGES_PER_NODE * FLAT_NODES;
}

static uint32_t add_node(struct tree *tree, uint32_t *bucket, struct node node, uint32_t edge_count)
{
    if (tree->node_count == tree->node_limit + FLAT_NODES || edge_count > tree->edge_limit - tree->edge_count)
        return NO_NODE;
    const uint32_t index = tree->node_count++;
    node.first_edge = tree->edge_count;
    node.next_in_bucket = *bucket;
    tree->nodes[index] = node;
    *bucket = index;
    for (uint32_t i = 0; i < edge_count; i++)
        tree->edges[tree->edge_count++].from = index;
    return index;
}

static uint32_t find_root(struct tree *tree, uint32_t edge, uint64_t key, const struct root *root)
{
    uint32_t *bucket = &tree->buckets[key & tree->bucket_mask];
    for (uint32_t index = *bucket; index != NO_NODE; index = tree->nodes[index].next_in_bucket) {
        const struct node *node = &tree->nodes[index];
        if (node->type || node->root_key != key || node->edge != edge)
            continue;
        node->root->has_many_threads |= node->root->thread_name != root->thread_name;
        return index;
    }
    if (is_full(tree))
        return NO_NODE;
    struct root *copy = &tree->roots[tree->root_count++];
    *copy = *root;
    return add_node(tree, bucket, (struct node){.edge = edge, .root = copy, .root_key = key}, 1);
}

uint32_t tree_root_edge(struct tree *tree, uint64_t key, const struct root *root)
{
    return tree->nodes[find_root(tree, FLAT_EDGE, key, root)].first_edge;
}

uint32_t tree_static_edge(struct tree *tree, const struct node *mirror, uint64_t key, const struct root *root)
{
    const uint32_t index = mirror->is_flat ? NO_NODE : find_root(tree, tree_link_edge(mirror), key, root);
    tree->nodes[index].objects += index != NO_NODE && !tree->is_counted;
    return tree->nodes[index].first_edge;
}

bool tree_edges_match(const struct tree *tree, uint32_t a, uint32_t b)
{
    const struct node *from_a = &tree->nodes[tree->edges[a].from];
    const struct node *from_b = &tree->nodes[tree->edges[b].from];
    return a == b || (from_a->type && from_a->type == from_b->type && a - from_a->first_edge == b - from_b->first_edge);
}

/* The nearest edge, from this one up, that leaves an application's object or a root. */
static uint32_t owning_edge(const struct tree *tree, uint32_t edge)
{
    for (const struct node *from;
         (from = &tree->nodes[tree->edges[edge].from])->type && (from->type->is_platform || from->type->is_collection);)
        edge = from->edge;
    return edge;
}

/* A link to its own class folds into the node. So does a path that comes round again, but only under the same owner:
 * else a map inside a map's value would swallow the object between them. */
static uint32_t find_fold(const struct tree *tree, uint32_t edge, const struct heap_class *type)
{
    uint32_t ancestor = tree->edges[edge].from;
    if (tree->nodes[ancestor].type == type)
        return ancestor;
    for (uint32_t up = 0; tree->nodes[ancestor].type && up < ANCESTORS_SEARCHED;
         up++, ancestor = tree_parent(tree, ancestor)) {
        const struct node *node = &tree->nodes[ancestor];
        if (node->type == type && tree_edges_match(tree, node->edge, edge) &&
            tree_edges_match(tree, owning_edge(tree, node->edge), owning_edge(tree, edge)))
            return ancestor;
    }
    return NO_NODE;
}

uint32_t tree_follow(struct tree *tree, uint32_t edge, const struct heap_class *type)
{
    if (tree->nodes[tree->edges[edge].from].is_flat)
        edge = FLAT_EDGE;
    uint32_t *bucket = &tree->buckets[((edge * 0x9e3779b97f4a7c15ULL >> 32U) ^ type->key) & tree->bucket_mask];
    for (uint32_t index = *bucket; index != NO_NODE; index = tree->nodes[index].next_in_bucket)
        if (tree->nodes[index].edge == edge && tree->nodes[index].type == type)
            return index;
    if (edge != FLAT_EDGE) {
        const uint32_t fold = find_fold(tree, edge, type);
        if (fold != NO_NODE)
            return fold;
        if (is_full(tree))
            return tree_follow(tree, FLAT_EDGE, type);
    }
    const struct node node = {type, edge, .is_flat = edge == FLAT_EDGE};
    return add_node(tree, bucket, node, type->strong_count + (type->role >= ROLE_SOFT ? 2U : 1U));
}
