#include "graph/holders.h"

#include <string.h>

enum {
    STEPS_MAX = 25,
    PATH_NODES_MAX = 1024,
    SMALLEST_SHARE = 1000, /* a holder of less than one part in this many is not listed */
    TESTED_SHARE = 20,     /* nor one of less than this tested */
    OWNER_SHARE = 50,      /* an owner of less than this need not have a holder */
    TESTS_MAX = 4,
    TEST_TIME_US = 40000, /* besides what the caller allows */
};

static const struct root *root_of(const struct tree *tree, uint32_t node)
{
    while (tree_parent(tree, node) != NO_NODE)
        node = tree_parent(tree, node);
    return tree->nodes[node].root;
}

struct path {
    char **steps;
    size_t count;
    uint32_t marked_step;
};

/* A path that is too long loses its middle. */
static struct path name_path(struct traversal *t, uint32_t node, uint32_t marked_edge)
{
    const struct tree *tree = &t->tree;
    uint32_t edges[PATH_NODES_MAX];
    size_t count = 0;
    for (; tree_parent(tree, node) != NO_NODE; node = tree_parent(tree, node))
        edges[count < PATH_NODES_MAX ? count++ : count - 1] = tree->nodes[node].edge;

    struct path path = {TRAVERSAL_TAKE(t, char *, STEPS_MAX)};
    for (size_t left = count; left > 0; left--) {
        const bool is_skipped =
            path.count >= STEPS_MAX / 2 && path.count + left + 1 > STEPS_MAX && edges[left - 1] != marked_edge;
        char *name = is_skipped ? (char *)"..." : owners_name_edge(t, edges[left - 1]);
        if (name && (path.count == 0 || strcmp(name, path.steps[path.count - 1]) != 0) && path.count < STEPS_MAX)
            path.steps[path.count++] = name;
        if (edges[left - 1] == marked_edge)
            path.marked_step = (uint32_t)path.count - 1;
    }
    return path;
}

static void set_path(Oomen__Holder *holder, struct traversal *t, uint32_t node, uint32_t marked_edge)
{
    const struct path path = name_path(t, node, marked_edge);
    holder->steps = path.steps;
    holder->n_steps = path.count;
    holder->has_owner_step = holder->has_root = true;
    holder->owner_step = path.marked_step;
    holder->root = root_of(&t->tree, node)->kind;
}

struct description {
    struct holders *holders;
    struct traversal *t;
    uint32_t node;
};

/* A class may have been unloaded since the walk met it. */
static void describe(void *argument)
{
    const struct description *it = argument;
    const struct node *node = &it->t->tree.nodes[it->node];
    Oomen__Holder *holder = &it->holders->messages[it->holders->count];
    oomen__holder__init(holder);
    holder->class_name = it->t->source->class_name(it->t, node->type);
    set_path(holder, it->t, it->node, owners_edge_above(&it->holders->owners, &it->t->tree, it->node));
    holder->owner = owners_above(&it->holders->owners, &it->t->tree, it->node);
    holder->has_owner = holder->owner != NO_OWNER;
    holder->has_objects = holder->has_bytes = true;
    holder->objects = node->objects;
    holder->bytes = node->bytes;
    holder->has_direct_bytes = node->type->role == ROLE_DIRECT_BUFFER && !node->is_mapped;
    holder->direct_bytes = holder->has_direct_bytes ? node->owned : 0;
    holder->has_mapped_bytes = node->is_mapped;
    holder->mapped_bytes = node->is_mapped ? node->owned : 0;
    holder->has_classes = node->type->role == ROLE_LOADER;
    holder->classes = holder->has_classes ? node->owned : 0;
    it->holders->list[it->holders->count] = holder;
    it->holders->nodes[it->holders->count++] = it->node;
}

Oomen__Holder *holders_find(struct holders *holders, uint32_t node)
{
    for (size_t i = 0; i < holders->count; i++)
        if (holders->nodes[i] == node)
            return &holders->messages[i];
    return NULL;
}

static void add(struct holders *holders, struct traversal *t, uint32_t node)
{
    if (node != NO_NODE && holders->count < HOLDERS_MAX && !holders_find(holders, node))
        t->source->attempt(describe, &(struct description){holders, t, node});
}

/* By bytes for ROLE_PLAIN, else by what the nodes of that role own. */
static uint64_t rank_of(const struct node *node, enum role role)
{
    if (!node->type || node->is_flat)
        return 0;
    return role == ROLE_PLAIN ? node->bytes : node->type->role == role ? node->owned : 0;
}

static void add_largest(struct holders *holders, struct traversal *t, enum role role, size_t wanted,
                        uint64_t least_rank)
{
    const struct tree *tree = &t->tree;
    uint32_t best[HOLDERS_BY_BYTES + 1];
    size_t count = 0;
    for (uint32_t index = 1; index < tree->node_count; index++) {
        const uint64_t rank = rank_of(&tree->nodes[index], role);
        if (rank < least_rank)
            continue;
        size_t at = count;
        for (; at > 0 && rank_of(&tree->nodes[best[at - 1]], role) < rank; at--)
            best[at] = best[at - 1];
        best[at] = index;
        count += count < wanted;
    }
    for (size_t i = 0; i < count; i++)
        add(holders, t, best[i]);
}

/* So that each owner of note has a path and a class to show. */
static void add_heaviest_of_owners(struct holders *holders, struct traversal *t)
{
    const struct owners *owners = &holders->owners;
    for (size_t i = 0; i < owners->count; i++)
        if (owners->list[i]->bytes >= t->totals.bytes / OWNER_SHARE)
            add(holders, t, owners->fields.list[owners->field_indexes[i]].heaviest);
}

void holders_choose(struct holders *holders, struct traversal *t)
{
    owners_choose(&holders->owners, t);
    /* A record that must shrink loses its last holders, so the few for the other areas come first. */
    add_largest(holders, t, ROLE_PLAIN, HOLDERS_BY_OWNED, t->totals.bytes / SMALLEST_SHARE + 1);
    add_largest(holders, t, ROLE_DIRECT_BUFFER, HOLDERS_BY_OWNED, 1);
    add_largest(holders, t, ROLE_LOADER, HOLDERS_BY_OWNED, 1);
    add_heaviest_of_owners(holders, t);
    add_largest(holders, t, ROLE_PLAIN, HOLDERS_BY_BYTES, t->totals.bytes / SMALLEST_SHARE + 1);
}

static bool passes_through(const struct tree *tree, uint32_t node, uint32_t edge)
{
    for (; tree_parent(tree, node) != NO_NODE; node = tree_parent(tree, node))
        if (tree->nodes[node].edge == edge)
            return true;
    return false;
}

static uint64_t bytes_below(const struct tree *tree, uint32_t edge)
{
    uint64_t bytes = 0;
    for (uint32_t index = 1; index < tree->node_count; index++)
        if (tree->nodes[index].bytes > 0 && passes_through(tree, index, edge))
            bytes += tree->nodes[index].bytes;
    return bytes;
}

/* The node that took over most of a holder's objects when its owner was cut. */
static uint32_t find_heir(const struct tree *tree, uint32_t node)
{
    uint32_t heir = NO_NODE;
    uint64_t most_bytes = tree->nodes[node].bytes / 2;
    for (uint32_t index = 1; index < tree->node_count; index++) {
        const struct node *other = &tree->nodes[index];
        if (other->type == tree->nodes[node].type && !other->is_flat &&
            graph_surplus(other->cut_bytes, other->bytes) > most_bytes) {
            most_bytes = other->cut_bytes - other->bytes;
            heir = index;
        }
    }
    return heir;
}

/* The last edge that two paths have in common, or FLAT_EDGE. */
static uint32_t common_edge(const struct tree *tree, uint32_t a, uint32_t b)
{
    while (tree_parent(tree, a) != NO_NODE && !passes_through(tree, b, tree->nodes[a].edge))
        a = tree_parent(tree, a);
    return tree_parent(tree, a) != NO_NODE ? tree->nodes[a].edge : FLAT_EDGE;
}

struct test {
    struct holders *holders;
    struct traversal *t;
    uint32_t edge;
    uint64_t freed_bytes;
};

static void note_other_owner(const struct holders *holders, struct traversal *t, Oomen__Holder *holder, uint32_t node,
                             uint32_t heir)
{
    const struct tree *tree = &t->tree;
    const struct node *other = &tree->nodes[heir];
    const uint32_t common = common_edge(tree, node, heir);
    struct path second = name_path(t, heir, FLAT_EDGE);
    if (common != FLAT_EDGE) {
        /* Two fields of one object hold them, so it is what holds that object that would free them. */
        set_path(holder, t, node, common);
        holder->retained_bytes = bytes_below(tree, common);
    } else if (other->bytes > holder->bytes / TESTED_SHARE && other->cut_bytes > holder->bytes) {
        /* The other holds these and more besides, so this one was only a shorter way to them. */
        second = (struct path){holder->steps, holder->n_steps};
        set_path(holder, t, heir, owners_edge_above(&holders->owners, tree, heir));
        holder->retained_bytes = bytes_below(tree, owners_edge_above(&holders->owners, tree, heir));
    }
    holder->shared_with = second.steps;
    holder->n_shared_with = second.count;
}

static void note_test(void *argument)
{
    const struct test *test = argument;
    const struct tree *tree = &test->t->tree;
    for (size_t i = 0; i < test->holders->count; i++) {
        const uint32_t node = test->holders->nodes[i];
        Oomen__Holder *holder = &test->holders->messages[i];
        if (holder->has_retained_bytes || owners_edge_above(&test->holders->owners, tree, node) != test->edge)
            continue;
        holder->has_retained_bytes = true;
        holder->retained_bytes = test->freed_bytes;
        const uint32_t heir = find_heir(tree, node);
        if (heir != NO_NODE)
            note_other_owner(test->holders, test->t, holder, node, heir);
    }
}

void holders_test_ownership(struct holders *holders, struct traversal *t, uint64_t strong_bytes,
                            uint64_t strong_pass_us, uint64_t allowed_us)
{
    t->deadline_us = graph_min(t->deadline_us, t->source->now_us() + allowed_us + TEST_TIME_US);
    const uint64_t stack_bytes = t->stack_bytes;
    for (size_t i = 0, tests = 0; i < holders->count && tests < TESTS_MAX; i++) {
        const Oomen__Holder *holder = &holders->messages[i];
        if (holder->has_retained_bytes || holder->bytes < strong_bytes / TESTED_SHARE)
            continue;
        struct test test = {holders, t, owners_edge_above(&holders->owners, &t->tree, holders->nodes[i])};
        const uint64_t below_bytes = bytes_below(&t->tree, test.edge);
        const double rest = 1 - (double)below_bytes / (double)strong_bytes;
        if (t->source->now_us() + (uint64_t)(rest * (double)strong_pass_us) > t->deadline_us)
            continue;
        tests++;
        traversal_restart(t, test.edge);
        /* A frame that is using a static's collection just now is no second owner of it. */
        const bool with_stacks = root_of(&t->tree, holders->nodes[i])->kind == OOMEN__ROOT_KIND__ROOT_LOCAL;
        t->source->traverse(t, with_stacks);
        if (t->spoiled)
            return;
        /* The heap may have changed since the first pass, but a field frees no more than was found below it. */
        test.freed_bytes =
            graph_min(graph_surplus(strong_bytes, t->totals.bytes + (with_stacks ? 0 : stack_bytes)), below_bytes);
        t->source->attempt(note_test, &test);
    }
}
