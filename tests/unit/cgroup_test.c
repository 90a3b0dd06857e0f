/* cgroups of both versions, as folders made here. No real one is touched. */
#include "agent/os/cgroup.h"
#include "tests/support/process.h"

#include <unistd.h>

static void put(const char *path, const char *text)
{
    process_must(format("mkdir -p \"$(dirname '%s')\"", path));
    file_write_text(path, text);
}

/* The machine's. It has no swap unless a test sets this. */
static uint64_t swappiness = UINT64_MAX;

/* HERE in the mounts stands for the test's folder. */
static struct cgroup_usage read_fixture(const char *groups, const char *mounts)
{
    put("self/cgroup", groups);
    put("self/mountinfo", mounts);
    process_must("sed -i \"s|HERE|$PWD|g\" self/mountinfo");
    struct cgroup cgroup;
    cgroup_open(&cgroup, "self", swappiness);
    const struct cgroup_usage usage = cgroup_read(&cgroup);
    cgroup_close(&cgroup);
    return usage;
}

START_TEST(version_2_takes_the_tightest_ancestor_without_its_page_cache)
{
    put("c group/pods/memory.max", "9000\n");
    put("c group/pods/pod/memory.max", "5000\n");
    put("c group/pods/pod/memory.current", "4000\n");
    put("c group/pods/pod/memory.stat",
        "anon 2400\nfile 1500\nshmem 300\ninactive_file 700\nactive_file 500\nslab_reclaimable 50\n");
    put("c group/pods/pod/app/memory.max", "max\n");
    put("c group/pods/pod/app/memory.current", "1\n");
    put("c group/pods/pod/app/pids.max", "100\n");
    put("c group/pods/pod/app/pids.current", "40\n");
    put("c group/pods/pids.max", "max\n");
    const struct cgroup_usage usage =
        read_fixture("0::/pods/pod/app\n", "20 1 8:1 / / rw - ext4 /dev/sda rw\n"
                                           "30 20 0:25 / HERE/c\\040group rw shared:4 - cgroup2 cgroup2 rw\n");
    ck_assert_uint_eq(usage.limit_bytes, 5000);
    ck_assert_uint_eq(usage.used_bytes, 2750);
    ck_assert_uint_eq(usage.task_limit, 100);
    ck_assert_uint_eq(usage.tasks, 40);
}
END_TEST

START_TEST(memory_high_is_the_limit_where_it_comes_first)
{
    put("unified/pod/memory.max", "7000\n");
    put("unified/pod/memory.high", _i ? "max\n" : "6000\n");
    put("unified/pod/memory.stat", "anon 2400\nanon_thp 7\nshmem 300\n");
    const struct cgroup_usage usage = read_fixture("0::/pod\n", "30 20 0:25 / HERE/unified rw - cgroup2 cgroup2 rw\n");
    ck_assert_uint_eq(usage.limit_bytes, _i ? 7000 : 6000);
    ck_assert_int_eq(usage.is_throttled_first, !_i);
    ck_assert_uint_eq(usage.anonymous_bytes, 2400);
    ck_assert_uint_eq(usage.shared_bytes, 300);
}
END_TEST

START_TEST(version_2_in_a_namespace_is_at_the_mount)
{
    put("unified/memory.max", "7000\n");
    put("unified/memory.current", "10\n");
    ck_assert_uint_eq(read_fixture("0::/\n", "30 20 0:25 / HERE/unified rw - cgroup2 cgroup2 rw\n").limit_bytes, 7000);
}
END_TEST

START_TEST(use_is_unknown_where_the_page_cache_cannot_be_told_from_it)
{
    put("unified/memory.max", "7000\n");
    put("unified/memory.current", "6900\n");
    ck_assert_uint_eq(read_fixture("0::/\n", "30 20 0:25 / HERE/unified rw - cgroup2 cgroup2 rw\n").used_bytes,
                      UINT64_MAX);
}
END_TEST

#define V1_GROUPS "5:pids:/docker/abc\n4:cpu,memory:/docker/abc\n0::/elsewhere\n"
#define V1_MOUNTS                                                                                                      \
    "30 20 0:25 / HERE/unified rw - cgroup2 cgroup2 rw\n"                                                              \
    "31 20 0:26 /docker/abc HERE/pids rw - cgroup cgroup rw,pids\n"                                                    \
    "32 20 0:27 /docker/abc HERE/memory rw - cgroup cgroup rw,cpu,memory\n"

START_TEST(version_1_wins_on_a_hybrid_machine)
{
    put("unified/elsewhere/memory.max", "1\n");
    put("memory/memory.limit_in_bytes", "6000\n");
    put("memory/memory.usage_in_bytes", "5900\n");
    put("memory/memory.stat",
        "inactive_file 1\nhierarchical_memory_limit 6000\ntotal_inactive_file 3000\ntotal_active_file 900\n");
    put("pids/pids.max", "64\n");
    put("pids/pids.current", "8\n");
    const struct cgroup_usage usage = read_fixture(V1_GROUPS, V1_MOUNTS);
    ck_assert_uint_eq(usage.limit_bytes, 6000);
    ck_assert_uint_eq(usage.used_bytes, 2000);
    ck_assert_uint_eq(usage.task_limit, 64);
}
END_TEST

START_TEST(version_1_tells_of_an_ancestor_that_cannot_be_seen)
{
    put("memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("memory/memory.stat", format("hierarchical_memory_limit %s\n", _i ? "9223372036854771712" : "8000"));
    ck_assert_uint_eq(read_fixture(V1_GROUPS, V1_MOUNTS).limit_bytes, _i ? UINT64_MAX : 8000);
}
END_TEST

START_TEST(version_2_has_the_swap_that_its_ancestors_and_the_machine_leave)
{
    swappiness = _i ? 60 : 0;
    put("unified/pod/memory.swap.max", "3000\n");
    put("unified/pod/memory.swap.current", "1500\n");
    put("unified/pod/app/memory.max", "7000\n");
    put("unified/pod/app/memory.current", "6000\n");
    put("unified/pod/app/memory.stat", "swapcached 100\ninactive_file 700\nactive_file 500\n");
    put("unified/pod/app/memory.swap.max", "max\n");
    put("unified/pod/app/memory.swap.current", "500\n");
    const struct cgroup_usage usage =
        read_fixture("0::/pod/app\n", "30 20 0:25 / HERE/unified rw - cgroup2 cgroup2 rw\n");
    ck_assert_uint_eq(usage.limit_bytes, 7000);
    ck_assert_uint_eq(usage.page_cache_bytes, 1200);
    ck_assert_uint_eq(usage.swapped_bytes, 400);
    ck_assert_uint_eq(cgroup_swap_room_bytes(&usage, 0, 90000), _i ? 2000 : 400);
    ck_assert_uint_eq(cgroup_swap_room_bytes(&usage, 0, 300), _i ? 700 : 400);
}
END_TEST

START_TEST(swap_may_be_forbidden_where_memory_has_no_limit)
{
    swappiness = 60;
    put("unified/memory.max", "max\n");
    put("unified/memory.swap.max", "0\n");
    const struct cgroup_usage usage = read_fixture("0::/\n", "30 20 0:25 / HERE/unified rw - cgroup2 cgroup2 rw\n");
    ck_assert_uint_eq(usage.limit_bytes, UINT64_MAX);
    ck_assert_uint_eq(cgroup_swap_room_bytes(&usage, 0, 90000), 0);
}
END_TEST

START_TEST(version_1_limits_memory_and_swap_together)
{
    static const struct {
        const char *swappiness, *stat;
        uint64_t room_bytes;
    } cases[] = {{"60", "hierarchical_memsw_limit 8000\ntotal_swap 100\n", 2000},
                 {"0", "hierarchical_memsw_limit 8000\ntotal_swap 100\n", 100},
                 {"60", "hierarchical_memsw_limit 9223372036854771712\ntotal_swap 100\n", 90100},
                 {"60", "", 90070}};
    swappiness = 60;
    put("memory/memory.limit_in_bytes", "6000\n");
    put("memory/memory.swappiness", cases[_i].swappiness);
    put("memory/memory.stat", cases[_i].stat);
    const struct cgroup_usage usage = read_fixture(V1_GROUPS, V1_MOUNTS);
    ck_assert_uint_eq(cgroup_swap_room_bytes(&usage, 70, 90000), cases[_i].room_bytes);
}
END_TEST

START_TEST(what_is_missing_or_garbled_is_no_limit)
{
    const struct cgroup_usage usage =
        read_fixture(_i ? "nonsense\n0::/a\n" : "", _i ? "1 2\n - \n1 2 3 4 5 - cgroup2\n" : "");
    ck_assert_uint_eq(usage.limit_bytes, UINT64_MAX);
    ck_assert_uint_eq(usage.task_limit, UINT64_MAX);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cgroup");
    TCase *all = test_case(suite, "fixtures", NULL);
    tcase_add_test(all, version_2_takes_the_tightest_ancestor_without_its_page_cache);
    tcase_add_test(all, version_2_in_a_namespace_is_at_the_mount);
    tcase_add_loop_test(all, memory_high_is_the_limit_where_it_comes_first, 0, 2);
    tcase_add_test(all, version_1_wins_on_a_hybrid_machine);
    tcase_add_loop_test(all, version_1_tells_of_an_ancestor_that_cannot_be_seen, 0, 2);
    tcase_add_loop_test(all, what_is_missing_or_garbled_is_no_limit, 0, 2);
    tcase_add_test(all, use_is_unknown_where_the_page_cache_cannot_be_told_from_it);
    tcase_add_loop_test(all, version_2_has_the_swap_that_its_ancestors_and_the_machine_leave, 0, 2);
    tcase_add_test(all, swap_may_be_forbidden_where_memory_has_no_limit);
    tcase_add_loop_test(all, version_1_limits_memory_and_swap_together, 0, 4);
    return suite;
}
