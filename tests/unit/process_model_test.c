/* The rules for the memory of the whole process and of its container, on gauges that are set by hand. */
#include "tests/unit/model_rig.h"

static void fill_process(double heap_mb_per_tick, double outside_mb_per_tick, Oomen__Area outside)
{
    used[AREA(HEAP)] = heap_resident = 5;
    limit[AREA(PROCESS)] = 300;
    for (used[outside] = 1; used[AREA(PROCESS)] < 295; tick()) {
        heap_resident += heap_mb_per_tick;
        used[outside] += outside_mb_per_tick;
        used[AREA(PROCESS)] = 40 + heap_resident + used[outside];
    }
}

START_TEST(a_kill_is_blamed_on_the_area_that_filled_the_process)
{
    static const Oomen__Area culprits[] = {AREA(NATIVE), AREA(METASPACE), AREA(DIRECT)};
    start(NULL);
    fill_process(0, 2, culprits[_i]);
    ck_assert_int_eq(warnings, 1);
    ck_assert(model_wants_attribution(model, culprits[_i]));
    ASSERT_HAS(assert_verdict(false, culprits[_i], PATTERN(LEAK))->summary, "probably by its memory limit");
}
END_TEST

/* The JVM stays at 40 MB beside 30 MB of another process, while files or that process grow. */
static void fill_container(double limit_mb, double last_mb, bool is_tmpfs)
{
    static Oomen__Account account = OOMEN__ACCOUNT__INIT;
    counters.account = &account;
    account.tmpfs_mount = "/spool";
    account.program = "convert";
    used[AREA(PROCESS)] = 40;
    for (used[AREA(CONTAINER)] = 30; used[AREA(CONTAINER)] < last_mb; tick()) {
        const double others_mb = used[AREA(CONTAINER)] += 2;
        limit[AREA(PROCESS)] = limit_mb - others_mb;
        limit[AREA(CONTAINER)] = limit_mb - used[AREA(PROCESS)];
        SET(account, tmpfs_bytes, (uint64_t)((is_tmpfs ? others_mb - 30 : 0) * MEGABYTE));
        SET(account, other_process_bytes, (uint64_t)((is_tmpfs ? 30 : others_mb) * MEGABYTE));
    }
}

START_TEST(a_kill_is_blamed_on_the_neighbour_that_filled_the_container)
{
    start(NULL);
    fill_container(200, 155, _i);
    ck_assert_int_eq(warnings, 1);
    const Oomen__Verdict *verdict = assert_verdict(false, AREA(CONTAINER), PATTERN(LEAK));
    ASSERT_HAS(verdict->summary, "of 200 MB");
    ck_assert_uint_eq(verdict->n_suspects, 1);
    ck_assert_str_eq(verdict->suspects[0]->class_name, _i ? "tmpfs" : "process");
    ck_assert_str_eq(verdict->suspects[0]->label, _i ? "/spool" : "convert");
}
END_TEST

START_TEST(neighbours_that_grow_far_from_the_limit_are_no_trouble)
{
    start(NULL);
    fill_container(8000, 600, false);
    ck_assert_uint_eq(model_state(model)->n_alerts, 0);
    assert_verdict(true, AREA(NONE), PATTERN(HEALTHY));
}
END_TEST

START_TEST(growth_is_fragmentation_only_if_what_malloc_keeps_grew_with_it)
{
    static Oomen__Account account = OOMEN__ACCOUNT__INIT;
    start(NULL);
    counters.account = &account;
    limit[AREA(PROCESS)] = 400;
    for (used[AREA(PROCESS)] = 200; used[AREA(PROCESS)] < 395; tick()) {
        used[AREA(PROCESS)] += 2;
        SET(account, malloc_kept_bytes, (uint64_t)((_i ? used[AREA(PROCESS)] - 200 : 150) * MEGABYTE));
    }
    const Oomen__Verdict *verdict = assert_verdict(false, AREA(NATIVE), _i ? PATTERN(FRAGMENTATION) : PATTERN(LEAK));
    ck_assert_int_eq(strstr(verdict->advice, "MALLOC_ARENA_MAX") != NULL, _i);
}
END_TEST

START_TEST(first_touch_warns_only_if_the_heap_cannot_fit)
{
    start(NULL);
    committed[AREA(HEAP)] = limit[AREA(HEAP)] = _i ? 512 : 256;
    fill_process(2, 0, AREA(NATIVE));
    ck_assert_int_eq(warnings, _i);
    if (_i) {
        const Oomen__Verdict *verdict = assert_verdict(false, AREA(HEAP), PATTERN(OVERLOAD));
        ASSERT_HAS(verdict->summary, "an -Xmx of 512 MB does not fit");
        ASSERT_HAS(verdict->advice, "Lower -Xmx");
        ASSERT_HAS(model_verdict(model, true)->advice, "Lower -Xmx");
        ck_assert_uint_eq(verdict->n_suspects, 0);
    } else {
        assert_verdict(true, AREA(NONE), PATTERN(HEALTHY));
    }
}
END_TEST

START_TEST(addresses_that_run_out_warn_on_a_machine_with_memory_to_spare)
{
    start(NULL);
    limit[AREA(PROCESS)] = 20000;
    limit[AREA(ADDRESS_SPACE)] = 1000;
    used[AREA(HEAP)] = heap_resident = 10;
    for (int step = 0; step < 24; step++) {
        used[AREA(PROCESS)] = 40 + 4 * step;
        used[AREA(ADDRESS_SPACE)] = 900 + 4 * step;
        tick();
    }
    ck_assert_int_eq(warnings, 1);
}
END_TEST

START_TEST(a_heap_is_not_warned_of_for_room_that_native_memory_took)
{
    start(NULL);
    limit[AREA(HEAP)] = 32;
    limit[AREA(PROCESS)] = 300;
    used[AREA(EDEN)] = 0.1;
    for (int step = 0; step < 145; step++) {
        used[AREA(HEAP)] = heap_resident = 2 + 0.05 * step;
        used[AREA(PROCESS)] = fmin(33 + heap_resident + 2 * step, 299);
        tick();
    }
    ck_assert_int_eq(warnings, 1);
    assert_verdict(true, AREA(NATIVE), PATTERN(LEAK));
}
END_TEST

START_TEST(addresses_that_files_take_are_not_laid_to_native_memory)
{
    start(NULL);
    limit[AREA(PROCESS)] = 20000;
    limit[AREA(ADDRESS_SPACE)] = 8000;
    limit[AREA(MAPPED)] = 7000;
    used[AREA(HEAP)] = heap_resident = 10;
    for (int step = 1; step < 35; step++) {
        used[AREA(PROCESS)] = 40 + 0.2 * step;
        used[AREA(MAPPED)] = 200 * step;
        used[AREA(ADDRESS_SPACE)] = 1000 + used[AREA(MAPPED)];
        tick();
    }
    for (size_t i = 0; i < model_state(model)->n_alerts; i++) {
        ck_assert_int_ne(model_state(model)->alerts[i]->alert->area, AREA(NATIVE));
    }
    Oomen__Failure crash = OOMEN__FAILURE__INIT;
    crash.area = AREA(NATIVE);
    SET(crash, fatal, true);
    APPLY(failure, FAILURE, &crash);
    tick();
    ck_assert_int_eq(model_verdict(model, false)->area, AREA(MAPPED));
}
END_TEST

START_TEST(a_heap_that_cannot_fit_is_told_at_once_under_a_limit_that_was_set)
{
    static Oomen__Account account = OOMEN__ACCOUNT__INIT;
    SET(account, limit_kind, _i ? OOMEN__LIMIT_KIND__LIMIT_CGROUP : OOMEN__LIMIT_KIND__LIMIT_MACHINE);
    SET(account, swap_limit_bytes, (uint64_t)(_i ? 100 * MEGABYTE : 0));
    start(NULL);
    counters.account = &account;
    committed[AREA(HEAP)] = limit[AREA(HEAP)] = 512;
    used[AREA(HEAP)] = heap_resident = 5;
    used[AREA(PROCESS)] = 45;
    limit[AREA(PROCESS)] = 400;
    tick();
    char line[512] = "";
    ck_assert_int_eq(model_say_misfit(model, line, sizeof line), _i);
    ck_assert_int_eq(warnings, 0);
    ASSERT_HAS(model_verdict(model, true)->advice, _i ? "Lower -Xmx to about 230 MB" : "Nothing to do");
    if (_i) {
        ASSERT_HAS(line,
                   "-Xmx is 512 MB, 40 MB is in use outside the heap, and the limit is 300 MB plus 100 MB of swap");
    }
}
END_TEST

START_TEST(a_kill_short_of_the_limit_is_the_limits_only_if_the_survivors_would_have_filled_it)
{
    start(NULL);
    limit[AREA(HEAP)] = 256;
    limit[AREA(PROCESS)] = 150;
    used[AREA(HEAP)] = heap_resident = 105;
    used[AREA(EDEN)] = 42;
    used[AREA(PROCESS)] = 128;
    clock_s = 5; /* past the start-up, whose survivors say nothing */
    tick();
    for (int pause = 1; pause <= 2; pause++) {
        Oomen__Gc gc = OOMEN__GC__INIT;
        SET(gc, kind, OOMEN__GC_KIND__GC_YOUNG);
        SET(gc, heap_before_bytes, (uint64_t)(30 * pause * MEGABYTE));
        SET(gc, heap_after_bytes, (uint64_t)(30 * (_i ? pause : 1) * MEGABYTE));
        APPLY(gc, GC, &gc);
    }
    const char *summary = model_verdict(model, false)->summary;
    ASSERT_HAS(summary, _i ? "by its memory limit (128 MB of 150 MB when last seen)" : "cannot be told");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("process_model");
    TCase *rules = test_case(suite, "rules", NULL);
    tcase_add_loop_test(rules, a_kill_is_blamed_on_the_area_that_filled_the_process, 0, 3);
    tcase_add_loop_test(rules, a_kill_is_blamed_on_the_neighbour_that_filled_the_container, 0, 2);
    tcase_add_test(rules, neighbours_that_grow_far_from_the_limit_are_no_trouble);
    tcase_add_loop_test(rules, growth_is_fragmentation_only_if_what_malloc_keeps_grew_with_it, 0, 2);
    tcase_add_loop_test(rules, first_touch_warns_only_if_the_heap_cannot_fit, 0, 2);
    tcase_add_test(rules, addresses_that_run_out_warn_on_a_machine_with_memory_to_spare);
    tcase_add_test(rules, addresses_that_files_take_are_not_laid_to_native_memory);
    tcase_add_loop_test(rules, a_heap_that_cannot_fit_is_told_at_once_under_a_limit_that_was_set, 0, 2);
    tcase_add_loop_test(rules, a_kill_short_of_the_limit_is_the_limits_only_if_the_survivors_would_have_filled_it, 0,
                        2);
    tcase_add_test(rules, a_heap_is_not_warned_of_for_room_that_native_memory_took);
    return suite;
}
