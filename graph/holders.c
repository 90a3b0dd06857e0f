#include "graph/holders.h"

#include "agent/os/clock.h"
#include "agent/os/helper_process.h"

#include "agent/shared/gc_epoch.h"
#include <string.h>

enum {
    STEPS_MAX = 25,
    PATH_NODES_MAX = 1024,
    SMALLEST_SHARE = 1000, /* a holder of less than one part in this many is not listed */
    TESTED_SHARE = 20,     /* nor one of less than this tested */
    FAN_OUT = 8,           /* an owner has at most one object for this many held */
    TESTS_MAX = 4,
    TEST_TIME_MS = 40, /* besides three quarters of the first pass's */
};

static void name_thread(const struct root *root, struct name *name)
{
    struct name thread;
    name_add(name_clear(&thread), root->thread_name ? root->thread_name : "unknown");
    if (root->has_many_threads)
        name_fold_digits(&thread);
    name_add(name, thread.text);
}

static void name_root(const struct root *root, struct name *name)
{
    static const char *const prefixes[] = {"static ", "thread-local ", "thread ",
                                           "local ",  "JNI global",    "class loader "};
    name_add(name, prefixes[root->type]);
    if (root->type == ROOT_STATIC || root->type == ROOT_THREAD_LOCAL) {
        klass_name_field(root->owner, root->offset_bytes, true, name);
    } else if (root->type == ROOT_CLASS) {
        name_add_class(name, root->owner ? klass_name(root->owner) : raw_text_of("<boot>"));
    } else if (root->type == ROOT_LOCAL) {
        if (root->owner) {
            name_add(name, "in ");
            method_name_frame(root->owner, -1, name);
            name_add(name, " ");
        }
        name_add(name, "on thread ");
    }
    if (root->type == ROOT_THREAD || root->type == ROOT_LOCAL)
        name_thread(root, name);
}

/* Adds nothing for an array's elements. */
static void name_edge(const struct tree *tree, uint32_t edge, struct name *name)
{
    const struct node *from = &tree->nodes[tree->edges[edge].from];
    if (!from->kind)
        name_root(from->root, name);
    else if (edge == tree_link_edge(from))
        name_add(name, from->kind->layout < 0 ? "" : from->kind->role == ROLE_STACK_CHUNK ? "<stack>" : "<class>");
    else if (!klass_name_field(from->kind->klass, from->kind->offsets[edge - from->first_edge], false, name))
        name_add(name, "<internal>");
}

/* The field that holds the whole collection: the last one of the application's before the objects multiply. */
static uint32_t owner_edge(const struct tree *tree, uint32_t node)
{
    const uint64_t held = tree->nodes[node].objects;
    for (;; node = tree_parent(tree, node)) {
        const struct node *from = &tree->nodes[tree_parent(tree, node)];
        if (!from->kind || (!from->kind->is_platform && (from->objects == 1 || from->objects * FAN_OUT <= held)))
            return tree->nodes[node].edge;
    }
}

struct path {
    char **steps;
    size_t count;
    uint32_t marked_step;
};

/* A path that is too long loses its middle. */
static struct path name_path(const struct tree *tree, uint32_t node, uint32_t marked_edge)
{
    uint32_t edges[PATH_NODES_MAX];
    size_t count = 0;
    for (; tree->nodes[node].kind; node = tree_parent(tree, node))
        edges[count < PATH_NODES_MAX ? count++ : count - 1] = tree->nodes[node].edge;
    struct path path = {ARENA_ARRAY(tree->arena, char *, STEPS_MAX)};
    for (size_t left = count; left > 0; left--) {
        struct name name;
        name_edge(tree, edges[left - 1], name_clear(&name));
        const bool is_skipped = path.count >= STEPS_MAX / 2 && path.count + left > STEPS_MAX;
        if (is_skipped)
            name_add(name_clear(&name), "...");
        if (name.length && (path.count == 0 || strcmp(name.text, path.steps[path.count - 1]) != 0) &&
            path.count < STEPS_MAX)
            path.steps[path.count++] = arena_copy_text(tree->arena, name.text);
        if (edges[left - 1] == marked_edge)
            path.marked_step = (uint32_t)path.count - 1;
    }
    return path;
}

static void set_path(Oomen__Holder *holder, const struct tree *tree, uint32_t node, uint32_t marked_edge)
{
    const struct path path = name_path(tree, node, marked_edge);
    holder->steps = path.steps;
    holder->n_steps = path.count;
    SET(holder, owner_step, path.marked_step);
}

struct description {
    struct holders *holders;
    const struct tree *tree;
    uint32_t node;
};

/* A class may have been unloaded since the walk met it. */
static void describe(void *argument)
{
    const struct description *it = argument;
    const struct node *node = &it->tree->nodes[it->node];
    Oomen__Holder *holder = &it->holders->messages[it->holders->count];
    oomen__holder__init(holder);
    struct name name;
    name_add_class(name_clear(&name), klass_name(node->kind->klass));
    holder->class_name = arena_copy_text(it->tree->arena, name.text);
    set_path(holder, it->tree, it->node, owner_edge(it->tree, it->node));
    SET(holder, objects, node->objects);
    SET(holder, bytes, node->bytes);
    if (node->kind->role == ROLE_DIRECT_BUFFER)
        SET(holder, direct_bytes, node->owned);
    if (node->kind->role == ROLE_LOADER)
        SET(holder, classes, node->owned);
    holder->site_ids = ARENA_ARRAY(it->tree->arena, uint32_t, HOLDER_SITES_MAX);
    holder->site_samples = ARENA_ARRAY(it->tree->arena, uint32_t, HOLDER_SITES_MAX);
    it->holders->list[it->holders->count] = holder;
    it->holders->nodes[it->holders->count++] = it->node;
}

static Oomen__Holder *holder_at(struct holders *holders, uint32_t node)
{
    for (size_t i = 0; i < holders->count; i++)
        if (holders->nodes[i] == node)
            return &holders->messages[i];
    return NULL;
}

/* By bytes for ROLE_PLAIN, else by what the nodes of that role own. */
static uint64_t rank_of(const struct node *node, enum role role)
{
    if (!node->kind || node->is_flat)
        return 0;
    return role == ROLE_PLAIN ? node->bytes : node->kind->role == role ? node->owned : 0;
}

static void add_largest(struct holders *holders, const struct tree *tree, enum role role, size_t wanted,
                        uint64_t least_rank)
{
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
        if (!holder_at(holders, best[i]))
            helper_try(describe, &(struct description){holders, tree, best[i]});
}

void holders_choose(struct holders *holders, struct traversal *traversal, struct walk_result *result)
{
    /* A record that must shrink loses its last holders, so the few for the other areas come first. */
    add_largest(holders, &traversal->tree, ROLE_PLAIN, HOLDERS_BY_OWNED, traversal->totals.bytes / SMALLEST_SHARE + 1);
    add_largest(holders, &traversal->tree, ROLE_DIRECT_BUFFER, HOLDERS_BY_OWNED, 1);
    add_largest(holders, &traversal->tree, ROLE_LOADER, HOLDERS_BY_OWNED, 1);
    add_largest(holders, &traversal->tree, ROLE_PLAIN, HOLDERS_BY_BYTES, traversal->totals.bytes / SMALLEST_SHARE + 1);
    result->walk.holders = holders->list;
    result->walk.n_holders = holders->count;
    /* After a collection, a node may hold objects whose samples have moved out of our sight. */
    const bool saw_all_samples = gc_pauses == traversal->pauses_seen;
    for (struct sighting *it = result->sightings; it < result->sightings + result->sighting_count; it++) {
        if (it->reach != REACH_STRONG)
            continue;
        it->holder = holder_at(holders, it->node);
        it->node_bytes = saw_all_samples ? traversal->tree.nodes[it->node].bytes : 0;
    }
}

static bool passes_through(const struct tree *tree, uint32_t node, uint32_t edge)
{
    for (; tree->nodes[node].kind; node = tree_parent(tree, node))
        if (tree->nodes[node].edge == edge)
            return true;
    return false;
}

static const struct root *root_of(const struct tree *tree, uint32_t node)
{
    while (tree->nodes[node].kind)
        node = tree_parent(tree, node);
    return tree->nodes[node].root;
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
        if (other->kind == tree->nodes[node].kind && !other->is_flat &&
            excess(other->cut_bytes, other->bytes) > most_bytes) {
            most_bytes = other->cut_bytes - other->bytes;
            heir = index;
        }
    }
    return heir;
}

/* The last edge that two paths have in common, or FLAT_EDGE. */
static uint32_t common_edge(const struct tree *tree, uint32_t a, uint32_t b)
{
    while (tree->nodes[a].kind && !passes_through(tree, b, tree->nodes[a].edge))
        a = tree_parent(tree, a);
    return tree->nodes[a].kind ? tree->nodes[a].edge : FLAT_EDGE;
}

struct test {
    struct holders *holders;
    struct traversal *traversal;
    uint32_t edge;
    uint64_t freed_bytes;
};

static void note_other_owner(const struct tree *tree, Oomen__Holder *holder, uint32_t node, uint32_t heir)
{
    const struct node *other = &tree->nodes[heir];
    const uint32_t common = common_edge(tree, node, heir);
    struct path second = name_path(tree, heir, FLAT_EDGE);
    if (common != FLAT_EDGE) {
        /* Two fields of one object hold them, so it is what holds that object that would free them. */
        set_path(holder, tree, node, common);
        holder->retained_bytes = bytes_below(tree, common);
    } else if (other->bytes > holder->bytes / TESTED_SHARE && other->cut_bytes > holder->bytes) {
        /* The other holds these and more besides, so this one was only a shorter way to them. */
        second = (struct path){holder->steps, holder->n_steps};
        set_path(holder, tree, heir, owner_edge(tree, heir));
        holder->retained_bytes = bytes_below(tree, owner_edge(tree, heir));
    }
    holder->shared_with = second.steps;
    holder->n_shared_with = second.count;
}

static void note_test(void *argument)
{
    const struct test *test = argument;
    const struct tree *tree = &test->traversal->tree;
    for (size_t i = 0; i < test->holders->count; i++) {
        const uint32_t node = test->holders->nodes[i];
        Oomen__Holder *holder = &test->holders->messages[i];
        if (holder->has_retained_bytes || owner_edge(tree, node) != test->edge)
            continue;
        SET(holder, retained_bytes, test->freed_bytes);
        const uint32_t heir = find_heir(tree, node);
        if (heir != NO_NODE)
            note_other_owner(tree, holder, node, heir);
    }
}

void holders_test_ownership(struct holders *holders, struct traversal *traversal, struct roots *roots,
                            uint64_t strong_bytes, uint64_t strong_pass_us)
{
    traversal->deadline_us = least(traversal->deadline_us, clock_us() + strong_pass_us * 3 / 4 + MS_US(TEST_TIME_MS));
    const uint64_t stack_bytes = roots->stack_bytes;
    for (size_t i = 0, tests = 0; i < holders->count && tests < TESTS_MAX; i++) {
        const Oomen__Holder *holder = &holders->messages[i];
        if (holder->has_retained_bytes || holder->bytes < strong_bytes / TESTED_SHARE)
            continue;
        struct test test = {holders, traversal, owner_edge(&traversal->tree, holders->nodes[i])};
        const uint64_t below_bytes = bytes_below(&traversal->tree, test.edge);
        const double rest = 1 - (double)below_bytes / (double)strong_bytes;
        if (clock_us() + (uint64_t)(rest * (double)strong_pass_us) > traversal->deadline_us)
            continue;
        tests++;
        traversal_restart(traversal, test.edge);
        /* A frame that is using a static's collection just now is no second owner of it. */
        const bool with_stacks = root_of(&traversal->tree, holders->nodes[i])->type == ROOT_LOCAL;
        roots_traverse(roots, traversal, with_stacks);
        if (traversal->spoiled)
            return;
        /* The heap may have changed since the first pass, but a field frees no more than was found below it. */
        test.freed_bytes =
            least(excess(strong_bytes, traversal->totals.bytes + (with_stacks ? 0 : stack_bytes)), below_bytes);
        helper_try(note_test, &test);
    }
}
