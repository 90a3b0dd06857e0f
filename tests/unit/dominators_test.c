/* Dominators and retained sizes against their definition, on seeded random graphs and on shapes that are hard. */
#include "collector/heap/bulk.h"
#include "collector/heap/graph_roots.h"
#include "collector/heap/retained_tree.h"
#include "tests/support/harness.h"

#include <stdlib.h>

enum { MOST_OBJECTS = 60, FIELDS = 3, NOTHING = 0 };

/* Every object is an instance with three fields. */
static struct object_graph *new_graph(uint32_t count, uint64_t *seed)
{
    struct object_graph *graph = graph_new();
    const uint32_t names[FIELDS] = {graph_add_name(graph, "A.a"), graph_add_name(graph, "A.b"),
                                    graph_add_name(graph, "A.c")};
    for (uint32_t size = 1; size <= 4; size++)
        graph_add_type(graph, (struct object_type){names[0], 8 * size, .field_count = FIELDS, .plain_count = FIELDS},
                       names);
    ck_assert(graph_make_room(graph, count, (uint64_t)FIELDS * count));
    for (uint32_t object = 1; object <= count; object++)
        graph_add_object(graph, object, 1 + (uint32_t)random_below(seed, 4), 0);
    return graph;
}

static uint32_t *field_at(const struct object_graph *graph, uint32_t object, uint32_t index)
{
    return &graph->words[graph->start_of[object] + index];
}

static uint64_t mark(const struct object_graph *graph, uint32_t object, uint32_t removed, bool *is_marked)
{
    if (!object || object == removed || is_marked[object])
        return 0;
    is_marked[object] = true;
    uint64_t bytes = graph_bytes(graph, object);
    for (uint32_t i = 0; i < FIELDS; i++)
        bytes += mark(graph, *field_at(graph, object, i), removed, is_marked);
    return bytes;
}

static uint64_t reachable_bytes(const struct object_graph *graph, uint32_t removed)
{
    bool is_marked[MOST_OBJECTS + 1] = {0};
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < graph->root_count; i++)
        bytes += mark(graph, graph->roots[i].object, removed, is_marked);
    return bytes;
}

static bool hangs_on(const struct object_graph *graph, uint32_t *reference)
{
    const uint64_t before_bytes = reachable_bytes(graph, NOTHING);
    const uint32_t target = *reference;
    *reference = 0;
    const bool is_lost = reachable_bytes(graph, NOTHING) < before_bytes;
    *reference = target;
    return is_lost;
}

static bool has_sole_reference(const struct object_graph *graph, uint32_t object)
{
    bool is_found = false;
    for (uint32_t i = 0; i < graph->root_count; i++)
        is_found |= graph->roots[i].object == object && hangs_on(graph, &graph->roots[i].object);
    for (uint64_t i = 0; i < graph->word_count; i++)
        is_found |= graph->words[i] == object && hangs_on(graph, &graph->words[i]);
    return is_found;
}

static bool holds(const struct object_graph *graph, uint32_t holder, uint32_t object)
{
    bool is_found = false;
    for (uint32_t i = 0; i < (holder ? FIELDS : graph->root_count); i++)
        is_found |= (holder ? *field_at(graph, holder, i) : graph->roots[i].object) == object;
    return is_found;
}

static void check_against_definition(const struct object_graph *graph, uint64_t seed)
{
    struct dominators dominators;
    struct first_paths paths;
    struct retained_tree tree;
    uint32_t node_of[MOST_OBJECTS + 1] = {0};
    ck_assert(dominators_find(graph, &dominators) && first_paths_find(graph, &dominators, &paths));
    memcpy(node_of, dominators.of, graph->count * sizeof *node_of);
    ck_assert(retained_tree_grow(graph, &paths, node_of, &tree));
    uint64_t retained[MOST_OBJECTS + 1] = {0};
    uint64_t of_node[MOST_OBJECTS + 1] = {0};
    for (uint32_t i = paths.count; i-- > 0;) {
        const uint32_t object = paths.order[i];
        retained[dominators.of[object]] += retained[object] += graph_bytes(graph, object);
        of_node[node_of[object]] += node_of[object] != node_of[dominators.of[object]] ? retained[object] : 0;
        if (retained[object] != reachable_bytes(graph, NOTHING) - reachable_bytes(graph, object) ||
            !holds(graph, first_paths_holder(&paths, object), object) ||
            bits_has(dominators.is_shared, object) == has_sole_reference(graph, object))
            test_fail("seed %lu: object %u is wrong", seed, object);
    }
    of_node[0] = reachable_bytes(graph, NOTHING);
    for (uint32_t node = 0; node < tree.count; node++)
        if (tree.nodes[node].bytes != of_node[node])
            test_fail("seed %lu: node %u is wrong", seed, node);
    retained_tree_free(&tree);
    first_paths_free(&paths);
    dominators_free(&dominators);
}

START_TEST(retained_sizes_are_what_removing_the_object_would_free)
{
    for (uint64_t first_seed = 1; first_seed <= 1500; first_seed++) {
        uint64_t seed = first_seed;
        const uint32_t count = 1 + (uint32_t)random_below(&seed, MOST_OBJECTS);
        const uint64_t density = 2 + random_below(&seed, 7);
        const uint64_t reach = first_seed % 2 ? count : 5; /* near targets make deep trees */
        struct object_graph *graph = new_graph(count, &seed);
        for (uint64_t i = 0; i < graph->word_count; i++)
            if (random_below(&seed, 10) < density)
                graph->words[i] = 1 + (uint32_t)((i / FIELDS + count - 1 + random_below(&seed, reach)) % count);
        for (uint64_t i = 0, roots = 1 + random_below(&seed, 3); i < roots; i++)
            graph_add_root(graph, (struct graph_root){1 + (uint32_t)random_below(&seed, count),
                                                      graph_add_name(graph, "static A.r%lu", i)});
        check_against_definition(graph, first_seed);
        graph_free(graph);
    }
}
END_TEST

/* A queue whose items are also in an index. Recursion would overflow the stack, and a plain climb would take hours. */
START_TEST(a_long_chain_whose_items_are_shared_is_no_trouble)
{
    enum { LINKS = 500000 };
    struct object_graph *graph = new_graph(3 * LINKS, &(uint64_t){1});
    for (uint32_t link = 1; link <= LINKS; link++) {
        *field_at(graph, link, 0) = link < LINKS ? link + 1 : 0;
        *field_at(graph, LINKS + link, 0) = link < LINKS ? LINKS + link + 1 : 0;
        *field_at(graph, link, 1) = *field_at(graph, LINKS + link, 1) = 2 * LINKS + link;
    }
    graph_add_root(graph, (struct graph_root){1});
    graph_add_root(graph, (struct graph_root){LINKS + 1});
    struct dominators dominators;
    ck_assert(dominators_find(graph, &dominators));
    ck_assert_uint_eq(dominators.of[LINKS], LINKS - 1);
    ck_assert_uint_eq(dominators.of[3 * LINKS], 0);
}
END_TEST

/* As a session that was made during a walk points to its manager, which a longer path really holds. */
START_TEST(an_orphan_is_never_the_first_path_to_what_a_real_root_holds)
{
    struct object_graph *graph = new_graph(4, &(uint64_t){1});
    *field_at(graph, 1, 0) = 2;
    *field_at(graph, 2, 0) = *field_at(graph, 4, 0) = 3;
    graph_add_root(
        graph, (struct graph_root){1, graph_add_name(graph, "class loader A"), .kind = OOMEN__ROOT_KIND__ROOT_CLASS});
    for (int i = 0; i < _i * UINT16_MAX; i++) /* past this many, a name takes more than 16 bits */
        graph_add_name(graph, "B.f%d", i);
    graph_roots_adopt_orphans(graph, "lost");
    graph_roots_settle(graph);
    struct dominators dominators;
    struct first_paths paths;
    ck_assert(dominators_find(graph, &dominators) && first_paths_find(graph, &dominators, &paths));
    ck_assert_uint_eq(first_paths_holder(&paths, 3), 2);
    ck_assert_str_eq(graph_name(graph, first_paths_field(&paths, 4)), "lost");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("dominators");
    TCase *tests = test_case(suite, "dominators", NULL);
    tcase_add_test(tests, retained_sizes_are_what_removing_the_object_would_free);
    tcase_add_test(tests, a_long_chain_whose_items_are_shared_is_no_trouble);
    tcase_add_loop_test(tests, an_orphan_is_never_the_first_path_to_what_a_real_root_holds, 0, 2);
    return suite;
}
