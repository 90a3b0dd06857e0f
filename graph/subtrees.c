#include "graph/subtrees.h"

/* Less direct memory, or fewer classes, than this is no reason to list a field. */
enum { LEAST_DIRECT_BYTES = 4 << 20, LEAST_CLASSES = 2000 };

void amounts_add(struct amounts *sum, struct amounts more)
{
    sum->bytes += more.bytes;
    sum->direct_bytes += more.direct_bytes;
    sum->mapped_bytes += more.mapped_bytes;
    sum->classes += more.classes;
    sum->loaders += more.loaders;
}

static struct amounts own_amounts(const struct node *node)
{
    const uint8_t role = node->type ? node->type->role : ROLE_PLAIN;
    return (struct amounts){node->bytes, role == ROLE_DIRECT_BUFFER && !node->is_mapped ? node->owned : 0,
                            node->is_mapped ? node->owned : 0, role == ROLE_LOADER ? (uint32_t)node->owned : 0,
                            role == ROLE_LOADER ? (uint32_t)node->objects : 0};
}

/* A node is always made after its parent, so one pass backwards sums the tree. */
void subtrees_sum(struct subtrees *subtrees, struct traversal *t)
{
    const struct tree *tree = &t->tree;
    *subtrees = (struct subtrees){TRAVERSAL_TAKE(t, struct subtree, tree->node_count)};
    for (uint32_t index = tree->node_count; index-- > 1;) {
        const struct node *node = &tree->nodes[index];
        struct subtree *subtree = &subtrees->of[index];
        amounts_add(&subtrees->all, own_amounts(node));
        if (node->is_flat)
            continue;
        amounts_add(&subtree->amounts, own_amounts(node));
        if (node->bytes > tree->nodes[subtree->heaviest].bytes)
            subtree->heaviest = index;
        struct subtree *parent = &subtrees->of[tree_parent(tree, index)];
        amounts_add(&parent->amounts, subtree->amounts);
        if (tree->nodes[subtree->heaviest].bytes > tree->nodes[parent->heaviest].bytes)
            parent->heaviest = subtree->heaviest;
        subtree->next_sibling = parent->first_child;
        parent->first_child = index;
    }
}

static double share_of(uint64_t part, uint64_t whole, uint64_t least_whole)
{
    return (double)part / (double)(whole > least_whole ? whole : least_whole);
}

double subtrees_share(const struct subtrees *subtrees, struct amounts amounts)
{
    const double of_bytes = share_of(amounts.bytes, subtrees->all.bytes, 1);
    const double of_direct = share_of(amounts.direct_bytes, subtrees->all.direct_bytes, LEAST_DIRECT_BYTES);
    const double of_classes = share_of(amounts.classes, subtrees->all.classes, LEAST_CLASSES);
    const double of_mapped = share_of(amounts.mapped_bytes, subtrees->all.mapped_bytes, LEAST_DIRECT_BYTES);
    const double of_buffers = of_direct > of_mapped ? of_direct : of_mapped;
    const double of_others = of_buffers > of_classes ? of_buffers : of_classes;
    return of_bytes > of_others ? of_bytes : of_others;
}
