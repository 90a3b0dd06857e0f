/* The traversal of seeded random graphs, against a search that is too simple to be wrong. */
#include "graph/holders.h"
#include "tests/support/harness.h"
#include "tests/support/toy_heap.h"

#include <stdlib.h>

enum { OBJECTS = 6000, ROOTS = 4, SEEDS = 24, LONG_LENGTH = 5000 };

static struct {
    object_id id;
    uint64_t size_bytes;
    uint32_t count, *targets;
} graph[OBJECTS];

static const char *const ROOT_NAMES[ROOTS] = {"static a.R.a", "static a.R.b", "static a.R.c", "static a.R.d"};

/* Root i holds object i. A link is to a near neighbour, which makes chains, or to any object, which makes cycles. */
static void invent_graph(uint64_t seed)
{
    const struct toy_class *classes[] = {toy_class("a.Link", "next", NULL), toy_class("a.Pair", "left", "right", NULL),
                                         toy_class("java.util.Box", "one", "two", "three", NULL),
                                         toy_class("byte[]", NULL), toy_class("java.lang.Object[]", NULL)};
    const uint64_t null_percent = 10 + random_below(&seed, 50);
    for (int i = 0; i < OBJECTS; i++) {
        const struct toy_class *of = classes[random_below(&seed, COUNT_OF(classes))];
        const uint32_t length = random_below(&seed, 500) == 0 ? LONG_LENGTH : (uint32_t)random_below(&seed, 6);
        graph[i].count = of->type.role == ROLE_REFERENCE_ARRAY ? length : of->type.strong_count;
        graph[i].size_bytes = 16 + 8 * random_below(&seed, 100);
        graph[i].id = toy_new(of, graph[i].size_bytes, graph[i].count);
        graph[i].targets = calloc(graph[i].count + 1, sizeof(uint32_t));
    }
    for (int i = 0; i < OBJECTS; i++) {
        for (uint32_t j = 0; j < graph[i].count; j++) {
            const uint64_t target = random_below(&seed, 4) ? i + random_below(&seed, 9) : random_below(&seed, OBJECTS);
            const bool is_null =
                target >= OBJECTS || random_below(&seed, 100) < (graph[i].count > 9 ? 95 : null_percent);
            graph[i].targets[j] = is_null ? OBJECTS : (uint32_t)target;
            toy_set(graph[i].id, j, is_null ? 0 : graph[target].id);
        }
    }
    for (int i = 0; i < ROOTS; i++)
        toy_root(OOMEN__ROOT_KIND__ROOT_STATIC, ROOT_NAMES[i], graph[i].id);
}

static uint64_t search(bool reached[OBJECTS + 1], int without_root)
{
    for (int i = 0; i <= OBJECTS; i++)
        reached[i] = i < ROOTS && i != without_root;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int i = 0; i < OBJECTS; i++) {
            for (uint32_t j = 0; reached[i] && j < graph[i].count; j++) {
                has_grown |= !reached[graph[i].targets[j]];
                reached[graph[i].targets[j]] = true;
            }
        }
    }
    uint64_t bytes = 0;
    for (int i = 0; i < OBJECTS; i++)
        bytes += reached[i] ? graph[i].size_bytes : 0;
    return bytes;
}

START_TEST(it_reaches_what_a_naive_search_does_and_counts_it_once)
{
    bool reached[OBJECTS + 1];
    invent_graph(_i);
    /* The smaller tree overflows into flat nodes. */
    const struct traversal *t = toy_walk(_i % 2 ? 1 << 16 : 40);
    ck_assert_uint_eq(t->totals.bytes, search(reached, -1));
    int wrong = 0;
    for (int i = 0; i < OBJECTS; i++)
        wrong += traversal_has_marked(t, graph[i].id) != reached[i];
    ck_assert_int_eq(wrong, 0);
    uint64_t tree_bytes = 0;
    for (uint32_t node = 1; node < t->tree.node_count; node++)
        tree_bytes += t->tree.nodes[node].bytes;
    ck_assert_uint_eq(tree_bytes, t->totals.bytes);
    ck_assert_uint_eq(t->totals.bad_references, 0);
}
END_TEST

START_TEST(a_pass_without_one_root_finds_what_it_retains)
{
    bool reached[OBJECTS + 1];
    invent_graph(100 + _i);
    struct traversal *t = toy_walk(1 << 16);
    for (int root = 0; root < ROOTS; root++) {
        const struct root same = {.thread_name = ROOT_NAMES[root]};
        traversal_restart(t, tree_root_edge(&t->tree, (uintptr_t)ROOT_NAMES[root], &same));
        t->source->traverse(t, true);
        ck_assert_uint_eq(t->totals.bytes, search(reached, root));
    }
}
END_TEST

START_TEST(a_long_chain_is_one_holder)
{
    const struct toy_class *link = toy_class("a.Link", "next", NULL);
    object_id head = 0;
    for (int i = 0; i < 300000; i++) {
        const object_id next = head;
        toy_set(head = toy_new(link, 24, 0), 0, next);
    }
    toy_root(OOMEN__ROOT_KIND__ROOT_STATIC, ROOT_NAMES[0], head);
    struct holders holders = {0};
    holders_choose(&holders, toy_walk(1 << 13));
    ck_assert_uint_eq(holders.count, 1);
    ck_assert_uint_eq(holders.list[0]->objects, 300000);
    ck_assert_str_eq(holders.list[0]->steps[0], ROOT_NAMES[0]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("graph");
    TCase *random = test_case(suite, "random graphs", NULL);
    tcase_add_loop_test(random, it_reaches_what_a_naive_search_does_and_counts_it_once, 0, SEEDS);
    tcase_add_loop_test(random, a_pass_without_one_root_finds_what_it_retains, 0, SEEDS);
    tcase_add_test(random, a_long_chain_is_one_holder);
    return suite;
}
