/* Which field one walk points to as the owner, in heaps of the shapes that real servers have. */
#include "graph/owners.h"
#include "tests/support/harness.h"
#include "tests/support/toy_heap.h"

#include <stdlib.h>

static const uint64_t SMALL_BYTES = 32;

static object_id holding(const struct toy_class *of, object_id first)
{
    const object_id object = toy_new(of, SMALL_BYTES, 0);
    toy_set(object, 0, first);
    return object;
}

static object_id payload(uint64_t size_bytes)
{
    static const struct toy_class *bytes;
    bytes = bytes ? bytes : toy_class("byte[]", NULL);
    return toy_new(bytes, size_bytes, 0);
}

static object_id list_of(uint32_t count, object_id (*make)(void))
{
    static const struct toy_class *list;
    static const struct toy_class *array;
    list = list ? list : toy_class("java.util.ArrayList", "elementData", NULL);
    array = array ? array : toy_class("java.lang.Object[]", NULL);
    const object_id elements = toy_new(array, 16 + 4 * (uint64_t)count, count);
    for (uint32_t i = 0; i < count; i++)
        toy_set(elements, i, make());
    return holding(list, elements);
}

static object_id kilobyte(void)
{
    return payload(1024);
}

static object_id cart(void)
{
    static const struct toy_class *of;
    of = of ? of : toy_class("shop.Cart", "items", NULL);
    return holding(of, list_of(8, kilobyte));
}

static const struct owners *find_owners(void)
{
    struct owners *owners = calloc(1, sizeof *owners);
    owners_choose(owners, toy_walk(1 << 16));
    return owners;
}

/* The first one from the root. */
static const Oomen__Owner *fanning_out(const struct owners *owners)
{
    for (size_t i = 0; i < owners->count; i++)
        if (owners->list[i]->fans_out)
            return owners->list[i];
    test_fail("no field fans out");
}

START_TEST(it_is_the_many_sessions_and_not_the_few_items_of_each)
{
    const object_id manager = holding(toy_class("server.Manager", "sessions", NULL), list_of(2000, cart));
    toy_root(OOMEN__ROOT_KIND__ROOT_STATIC, "static server.Main.server",
             holding(toy_class("server.Server", "manager", NULL), manager));
    const Oomen__Owner *owner = fanning_out(find_owners());
    ck_assert_str_eq(owner->field, "server.Manager.sessions");
    ck_assert_uint_eq(owner->instances, 1);
    ck_assert_uint_eq(owner->entries, 2000);
    ck_assert_uint_eq(owner->bytes, SMALL_BYTES + 16 + 2000 * (4 + 2 * SMALL_BYTES + 48 + 8 * UINT64_C(1024)));
}
END_TEST

static object_id application(void)
{
    static const struct toy_class *of;
    of = of ? of : toy_class("server.Application", "sessions", NULL);
    return holding(of, list_of(500, kilobyte));
}

START_TEST(a_short_list_above_a_long_one_is_only_on_the_path)
{
    toy_root(OOMEN__ROOT_KIND__ROOT_STATIC, "static server.Main.applications", list_of(4, application));
    const Oomen__Owner *owner = fanning_out(find_owners());
    ck_assert_str_eq(owner->field, "server.Application.sessions");
    ck_assert_uint_eq(owner->instances, 4);
    ck_assert_uint_eq(owner->entries, 2000);
}
END_TEST

static uint32_t first_group_rows;

static object_id group(void)
{
    static const struct toy_class *row;
    static const struct toy_class *cell;
    const uint32_t count = row ? 10 : first_group_rows;
    row = row ? row : toy_class("job.Group", "cell", NULL);
    cell = cell ? cell : toy_class("job.Cell", "rows", NULL);
    return holding(row, holding(cell, list_of(count, kilobyte)));
}

/* Only a field that is spread can be blamed for having gained entries between two walks. */
START_TEST(a_map_is_not_spread_if_one_entry_holds_most_of_it)
{
    first_group_rows = _i ? 5000 : 10;
    toy_root(OOMEN__ROOT_KIND__ROOT_STATIC, "static job.Main.groups", list_of(30, group));
    const struct owners *owners = find_owners();
    ck_assert_str_eq(owners->list[0]->field, "static job.Main.groups");
    ck_assert_int_eq(owners->list[0]->is_spread, !_i);
    ck_assert_str_eq(fanning_out(owners)->field, _i ? "job.Cell.rows" : "static job.Main.groups");
}
END_TEST

START_TEST(the_links_of_a_chain_are_the_entries_of_its_head)
{
    const struct toy_class *link = toy_class("a.Link", "next", "value", NULL);
    object_id head = 0;
    for (int i = 0; i < 5000; i++)
        toy_set(head = holding(link, head), 1, kilobyte());
    toy_root(OOMEN__ROOT_KIND__ROOT_STATIC, "static a.Journal.head", head);
    const Oomen__Owner *owner = fanning_out(find_owners());
    ck_assert_str_eq(owner->field, "static a.Journal.head");
    ck_assert_uint_eq(owner->entries, 5000);
}
END_TEST

/* Half of the rows are first reached from another row, through the second index. */
START_TEST(entries_that_are_reached_by_a_second_index_count_too)
{
    const struct toy_class *node = toy_class("db.Node", "row", "next", NULL);
    const struct toy_class *row = toy_class("db.Row", "cells", "secondIndex", NULL);
    object_id head = 0;
    for (int i = 0; i < 3000; i++) {
        const object_id next = head;
        const object_id first_row = holding(row, list_of(3, kilobyte));
        toy_set(first_row, 1, holding(node, holding(row, list_of(3, kilobyte))));
        toy_set(head = holding(node, first_row), 1, next);
    }
    toy_root(OOMEN__ROOT_KIND__ROOT_STATIC, "static db.Table.index", head);
    const Oomen__Owner *owner = fanning_out(find_owners());
    ck_assert_str_eq(owner->field, "static db.Table.index");
    ck_assert_uint_eq(owner->entries, 6000);
}
END_TEST

static object_id library_map(object_id elements)
{
    static const struct toy_class *map;
    map = map ? map : toy_class("scala.collection.HashMap", "table", NULL);
    return holding(map, elements);
}

START_TEST(a_library_map_inside_another_keeps_the_field_between_them)
{
    const object_id memo = holding(toy_class("a.Memo", "results", NULL), 0);
    const struct toy_class *array = toy_class("scala.collection.Node[]", NULL);
    const object_id outer = toy_new(array, SMALL_BYTES, 1);
    const object_id inner = toy_new(array, SMALL_BYTES, 3000);
    for (uint32_t i = 0; i < 3000; i++)
        toy_set(inner, i, kilobyte());
    toy_set(memo, 0, library_map(inner));
    toy_set(outer, 0, memo);
    toy_root(OOMEN__ROOT_KIND__ROOT_STATIC, "static a.Names.all", library_map(outer));
    ck_assert_str_eq(fanning_out(find_owners())->field, "a.Memo.results");
}
END_TEST

START_TEST(one_large_array_is_told_from_many_entries)
{
    toy_root(OOMEN__ROOT_KIND__ROOT_STATIC, "static a.Log.text",
             holding(toy_class("java.lang.AbstractStringBuilder", "value", NULL), payload(8 << 20)));
    const struct owners *owners = find_owners();
    ck_assert_str_eq(owners->list[0]->field, "static a.Log.text");
    ck_assert_uint_eq(owners->list[0]->array_bytes, 8 << 20);
    ck_assert(!owners->list[0]->fans_out);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("owners");
    TCase *shapes = test_case(suite, "shapes", NULL);
    tcase_add_test(shapes, it_is_the_many_sessions_and_not_the_few_items_of_each);
    tcase_add_test(shapes, a_short_list_above_a_long_one_is_only_on_the_path);
    tcase_add_loop_test(shapes, a_map_is_not_spread_if_one_entry_holds_most_of_it, 0, 2);
    tcase_add_test(shapes, the_links_of_a_chain_are_the_entries_of_its_head);
    tcase_add_test(shapes, entries_that_are_reached_by_a_second_index_count_too);
    tcase_add_test(shapes, a_library_map_inside_another_keeps_the_field_between_them);
    tcase_add_test(shapes, one_large_array_is_told_from_many_entries);
    return suite;
}
