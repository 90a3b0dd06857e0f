/* The model's rules outside the simulated heap, each on a few made-up records. */
#include "tests/unit/model_rig.h"

START_TEST(dead_buffers_count_only_where_nothing_will_collect_them)
{
    start(_i ? "DisableExplicitGC=true" : "DisableExplicitGC=false");
    limit[AREA(DIRECT)] = 100;
    direct_reachable = 1;
    while (used[AREA(DIRECT)]++ < 95) {
        tick();
    }
    ck_assert_int_eq(warnings, _i);
    assert_verdict(true, _i ? AREA(DIRECT) : AREA(NONE), _i ? PATTERN(LEAK) : PATTERN(HEALTHY));
}
END_TEST

START_TEST(the_collectors_reserve_is_no_room_for_the_program)
{
    start(NULL);
    Oomen__Jvm jvm = *model_state(model)->jvm;
    SET(jvm, heap_reserve_bytes, (uint64_t)(_i * 50 * MEGABYTE));
    APPLY(jvm, JVM, &jvm);
    limit[AREA(HEAP)] = 100;
    used[AREA(HEAP)] = 10;
    tick();
    ck_assert_double_eq(model_forecast(model, AREA(HEAP)).limit, (100 - _i * 50) * MEGABYTE);
}
END_TEST

START_TEST(metaspace_is_full_when_its_committed_size_is)
{
    start(NULL);
    limit[AREA(METASPACE)] = 100;
    for (int step = 1; step <= 80; step++) {
        committed[AREA(METASPACE)] = step;
        used[AREA(METASPACE)] = step / 2.0;
        tick();
    }
    ck_assert_int_eq(warnings, 1);
    ck_assert_double_eq_tol(model_forecast(model, AREA(METASPACE)).seconds_left, 10, 1);
}
END_TEST

START_TEST(the_compilers_warm_up_is_not_watched)
{
    start(NULL);
    limit[AREA(CODE_CACHE)] = 240;
    while (used[AREA(CODE_CACHE)]++ < 40) {
        tick();
    }
    ck_assert_uint_eq(model_state(model)->n_alerts, 0);
    assert_verdict(true, AREA(NONE), PATTERN(HEALTHY));
}
END_TEST

static const struct {
    double level_mb;
    double growth_mb_per_tick;
    double request_mb;
    Oomen__Pattern pattern;
} REQUESTS[] = {
    {30, 0, 1000, PATTERN(OVERSIZED_ALLOCATION)},
    {55, 0, 46, PATTERN(OVERSIZED_ALLOCATION)},
    {88, 0, 15, PATTERN(OVERLOAD)},
    {5, 1.5, 40, PATTERN(LEAK)},
    {5, 1.5, 1000, PATTERN(OVERSIZED_ALLOCATION)},
};

START_TEST(a_request_is_to_blame_only_if_there_was_room_for_normal_work)
{
    start(NULL);
    limit[AREA(HEAP)] = 100;
    used[AREA(HEAP)] = REQUESTS[_i].level_mb;
    used[AREA(NATIVE)] = 1;
    for (int step = 0; step < 40; step++) {
        Oomen__Gc gc = OOMEN__GC__INIT;
        used[AREA(HEAP)] += REQUESTS[_i].growth_mb_per_tick;
        SET(gc, heap_after_bytes, (uint64_t)(used[AREA(HEAP)] * MEGABYTE));
        APPLY(gc, GC, &gc);
        tick();
    }
    run_out(AREA(HEAP), REQUESTS[_i].request_mb, 1);
    assert_verdict(false, AREA(HEAP), REQUESTS[_i].pattern);
}
END_TEST

START_TEST(a_direct_request_of_unknown_size_is_to_blame_if_there_was_room)
{
    start(NULL);
    limit[AREA(DIRECT)] = 100;
    used[AREA(DIRECT)] = direct_reachable = _i ? 95 : 1;
    tick();
    Oomen__Failure failure = OOMEN__FAILURE__INIT;
    failure.area = AREA(DIRECT);
    APPLY(failure, FAILURE, &failure);
    assert_verdict(false, AREA(DIRECT), _i ? PATTERN(OVERLOAD) : PATTERN(OVERSIZED_ALLOCATION));
}
END_TEST

START_TEST(repeats_that_are_counted_after_a_recovery_are_no_new_failure)
{
    start(NULL);
    limit[AREA(HEAP)] = 100;
    used[AREA(HEAP)] = 98;
    for (int step = 0; step < 20; step++) {
        if (step == 10) {
            run_out(AREA(HEAP), 0.001, 1);
            Oomen__Walk walk = OOMEN__WALK__INIT;
            SET(walk, strong_bytes, (uint64_t)(98 * MEGABYTE));
            APPLY(walk, WALK, &walk);
            used[AREA(HEAP)] = 10;
        }
        tick();
    }
    ck_assert(model_has_recovered(model, AREA(HEAP)));
    run_out(AREA(HEAP), 0.001, 5);
    ck_assert_uint_eq(model_state(model)->n_episodes, 1);
    ck_assert_uint_eq(model_failure_count(model, AREA(HEAP)), 5);
}
END_TEST

static void collect(Oomen__Gc gc, Oomen__GcKind kind, double pause_s)
{
    SET(gc, kind, kind);
    SET(gc, pause_us, (uint64_t)(pause_s * 1e6));
    SET(gc, heap_before_bytes, (uint64_t)(98 * MEGABYTE));
    SET(gc, heap_after_bytes, (uint64_t)(used[AREA(HEAP)] * MEGABYTE));
    APPLY(gc, GC, &gc);
}

static Oomen__Level heap_level(void)
{
    return model_forecast(model, AREA(HEAP)).level;
}

START_TEST(stalls_of_a_concurrent_collector_are_thrashing_only_in_a_full_heap)
{
    start(NULL);
    limit[AREA(HEAP)] = 100;
    used[AREA(HEAP)] = _i ? 90 : 30;
    Oomen__Gc stall = OOMEN__GC__INIT;
    SET(stall, stalled_us, 150000);
    for (uint64_t step = 1; step <= 60; step++) {
        collect(stall, OOMEN__GC_KIND__GC_CYCLE_END, 0);
        SET(counters, allocation_stalls, step);
        tick();
    }
    ck_assert_int_eq(warnings, _i);
    ck_assert_int_eq(model_next_failure(model, &(Oomen__Failure){0}), _i);
    const Oomen__Verdict *verdict = model_verdict(model, true);
    int mentions = 0;
    for (size_t i = 0; i < verdict->n_evidence; i++) {
        mentions += text_count(verdict->evidence[i], "stalled for lack of memory through 60 collections");
    }
    ck_assert_int_eq(mentions, 1);
}
END_TEST

static void walk_through(char *root, uint64_t root_entries, uint64_t sessions)
{
    Oomen__Owner owners[] = {OOMEN__OWNER__INIT, OOMEN__OWNER__INIT};
    Oomen__Walk walk = OOMEN__WALK__INIT;
    walk.n_owners = COUNT_OF(owners);
    walk.owners = (Oomen__Owner *[]){&owners[0], &owners[1]};
    for (int i = 0; i < COUNT_OF(owners); i++) {
        owners[i].field = i ? "web.Manager.sessions" : root;
        owners[i].has_parent = owners[i].has_fans_out = owners[i].fans_out = i;
        SET(owners[i], is_spread, true);
        SET(owners[i], instances, 1);
        SET(owners[i], entries, i ? sessions : root_entries);
        SET(owners[i], bytes, sessions * 1000);
    }
    SET(walk, strong_bytes, sessions * 1000);
    clock_s += 10;
    APPLY(walk, WALK, &walk);
}

START_TEST(a_new_path_to_an_owner_does_not_take_its_blame)
{
    start(NULL);
    walk_through("static web.Registry.ALL", 6, 20000);
    walk_through("static web.Registry.ALL", 6, 40000);
    walk_through("thread worker-N", 10, 60000);
    ck_assert_str_eq(model_inspection(model)->suspects[0]->owner->field, "web.Manager.sessions");
}
END_TEST

START_TEST(an_owner_of_classes_has_a_history_that_comes_to_its_bytes)
{
    start(NULL);
    limit[AREA(METASPACE)] = 100;
    Oomen__Owner owner = OOMEN__OWNER__INIT;
    owner.field = (char *)"static app.Plugins.ALL";
    SET(owner, is_root, true);
    Oomen__Walk walk = OOMEN__WALK__INIT;
    walk.n_owners = 1;
    walk.owners = (Oomen__Owner *[]){&owner};
    for (uint64_t step = 1; step <= 4; step++) {
        used[AREA(METASPACE)] = 25.0 * (double)step;
        tick();
        SET(owner, classes, 4000 * step);
        SET(walk, classes, 5000 * step);
        APPLY(walk, WALK, &walk);
    }
    run_out(AREA(METASPACE), 0, 1);
    const Oomen__Suspect *suspect = model_verdict(model, false)->suspects[0];
    ck_assert_uint_eq(suspect->bytes, 80 << 20);
    ck_assert_double_eq_tol((double)suspect->history->low[suspect->history->n_low - 1] * suspect->history_unit_bytes,
                            80 * MEGABYTE, 1);
}
END_TEST

START_TEST(early_promotion_is_watched_while_it_forces_full_collections)
{
    start(NULL);
    limit[AREA(HEAP)] = 100;
    used[AREA(HEAP)] = 20;
    Oomen__Ages ages = OOMEN__AGES__INIT;
    SET(ages, tenuring_threshold, _i ? 1 : 15);
    SET(ages, max_tenuring_threshold, 15);
    APPLY(ages, AGES, &ages);
    for (uint64_t step = 1; step <= 30; step++) {
        SET(counters, promoted_bytes, step * 80 * 1024 * 1024);
        collect((Oomen__Gc)OOMEN__GC__INIT, OOMEN__GC_KIND__GC_FULL, step <= 10 ? 0.1 : 0.01);
        tick();
        if (step == 10) {
            ck_assert_int_eq(heap_level(), _i ? OOMEN__LEVEL__LEVEL_WATCH : OOMEN__LEVEL__LEVEL_NONE);
        }
    }
    ck_assert_int_eq(heap_level(), OOMEN__LEVEL__LEVEL_NONE);
}
END_TEST

START_TEST(a_finalizer_queue_is_watched_if_it_grows)
{
    start(NULL);
    limit[AREA(HEAP)] = 100;
    used[AREA(HEAP)] = 20;
    for (uint64_t step = 1; step <= 20; step++) {
        SET(counters, finalizer_backlog, 500 * (_i ? step : step % 6));
        tick();
    }
    ck_assert_int_eq(heap_level(), _i ? OOMEN__LEVEL__LEVEL_WATCH : OOMEN__LEVEL__LEVEL_NONE);
}
END_TEST

START_TEST(humongous_waste_is_watched_until_its_arrays_are_freed)
{
    start(NULL);
    limit[AREA(HEAP)] = 100;
    used[AREA(HEAP)] = 5;
    tick();
    used[AREA(HEAP)] = 40;
    humongous_waste = 20;
    collect((Oomen__Gc)OOMEN__GC__INIT, OOMEN__GC_KIND__GC_YOUNG, 0.01);
    while (clock_s < 20) {
        tick();
    }
    ck_assert_int_eq(heap_level(), OOMEN__LEVEL__LEVEL_WATCH);
    ASSERT_HAS(model_verdict(model, true)->evidence[0], "humongous");
    used[AREA(HEAP)] = 5;
    humongous_waste = 0;
    collect((Oomen__Gc)OOMEN__GC__INIT, OOMEN__GC_KIND__GC_YOUNG, 0.01);
    tick();
    ck_assert_int_eq(heap_level(), OOMEN__LEVEL__LEVEL_NONE);
}
END_TEST

/* Classes fill metaspace under generational ZGC, with no walk. Fast, they may all be young garbage. */
START_TEST(classes_count_as_kept_once_they_have_outlasted_promotion)
{
    model = model_new();
    limit[AREA(METASPACE)] = 100;
    SET(counters, thorough_collections, 0);
    for (uint64_t step = 1; step <= 95; step++) {
        used[AREA(METASPACE)] = (double)step;
        for (int pause = 0; pause < (_i ? 30 : 0); pause++) {
            collect((Oomen__Gc)OOMEN__GC__INIT, OOMEN__GC_KIND__GC_CYCLE_PAUSE, 0);
        }
        SET(counters, old_collections, step);
        tick();
    }
    ck_assert_int_eq(warnings, _i);
}
END_TEST

START_TEST(thrashing_warns_without_growth_or_an_error)
{
    start(NULL);
    limit[AREA(HEAP)] = 100;
    used[AREA(HEAP)] = 96;
    for (int step = 0; step < 20; step++) {
        collect((Oomen__Gc)OOMEN__GC__INIT, OOMEN__GC_KIND__GC_FULL, _i ? 0.45 : 0.02);
        tick();
    }
    ck_assert_int_eq(warnings, _i);
    if (_i) {
        ASSERT_HAS(assert_verdict(true, AREA(HEAP), PATTERN(OVERLOAD))->summary, "frees little");
    }
    Oomen__Failure thrashing;
    ck_assert_int_eq(model_next_failure(model, &thrashing), _i);
    if (_i) {
        APPLY(failure, FAILURE, &thrashing);
        ck_assert(!model_next_failure(model, &thrashing));
        ASSERT_HAS(assert_verdict(false, AREA(HEAP), PATTERN(OVERLOAD))->summary, "thrashing");
        run_out(AREA(HEAP), 0.1, 1);
        ASSERT_HAS(assert_verdict(false, AREA(HEAP), PATTERN(OVERLOAD))->summary, "ran out");
        ck_assert_uint_eq(model_failure_count(model, AREA(HEAP)), 1);
    }
}
END_TEST

START_TEST(the_end_of_the_run_outranks_a_warning_which_outranks_a_survived_failure)
{
    start(NULL);
    limit[AREA(CODE_CACHE)] = limit[AREA(DIRECT)] = 100;
    run_out(AREA(STACK), 0, 1);
    run_out(AREA(STACK), 0, 40);
    assert_verdict(true, AREA(STACK), PATTERN(RECURSION));
    while (used[AREA(CODE_CACHE)]++ < 80) {
        tick();
    }
    assert_verdict(false, AREA(CODE_CACHE), PATTERN(LEAK));
    run_out(AREA(DIRECT), 0.1, 1);
    assert_verdict(true, AREA(CODE_CACHE), PATTERN(LEAK));
    assert_verdict(false, AREA(DIRECT), PATTERN(OVERLOAD));
    ck_assert_uint_eq(model_state(model)->n_episodes, 2);
    ck_assert_uint_eq(model_failure_count(model, AREA(STACK)), 40);
}
END_TEST

/* Site 1 replaces the entries of a level cache twice as fast as site 2 leaks, and the way into the cache changes. */
static void turn_over_cache(double step)
{
    uint32_t ids[] = {1, 2};
    uint32_t samples[] = {100, 100};
    uint64_t bytes[] = {(uint64_t)(step * MEGABYTE), (uint64_t)(step / 2 * MEGABYTE)};
    Oomen__SiteTotals totals = {PROTOBUF_C_MESSAGE_INIT(&oomen__site_totals__descriptor),
                                2,
                                ids,
                                2,
                                bytes,
                                2,
                                bytes,
                                2,
                                bytes,
                                2,
                                bytes,
                                2,
                                bytes,
                                2,
                                samples,
                                2,
                                samples};
    APPLY(site_totals, SITE_TOTALS, &totals);
    char *paths[2][2] = {{"static Cache.ALL", step < 50 ? "java.util.LinkedHashMap.head" : "java.util.HashMap.table"},
                         {"static Leak.ALL", "java.util.ArrayList.elementData"}};
    Oomen__Holder holders[2];
    for (int i = 0; i < 2; i++) {
        oomen__holder__init(&holders[i]);
        holders[i].n_steps = 2;
        holders[i].n_site_ids = holders[i].n_site_samples = 1;
        holders[i].steps = paths[i];
        holders[i].site_ids = &ids[i];
        holders[i].site_samples = &samples[i];
        SET(holders[i], bytes, i == 0 ? (uint64_t)(60 * MEGABYTE) : bytes[i]);
    }
    Oomen__Walk walk = OOMEN__WALK__INIT;
    walk.n_holders = 2;
    walk.holders = (Oomen__Holder *[]){&holders[0], &holders[1]};
    SET(walk, strong_bytes, holders[0].bytes + holders[1].bytes);
    APPLY(walk, WALK, &walk);
}

START_TEST(turnover_in_a_level_cache_is_not_growth)
{
    start(NULL);
    Oomen__Site sites[2] = {OOMEN__SITE__INIT, OOMEN__SITE__INIT};
    sites[0].id = 1;
    sites[1].id = 2;
    sites[0].area = sites[1].area = AREA(HEAP);
    Oomen__Names names = OOMEN__NAMES__INIT;
    names.n_sites = 2;
    names.sites = (Oomen__Site *[]){&sites[0], &sites[1]};
    APPLY(names, NAMES, &names);
    limit[AREA(HEAP)] = 100;
    for (int step = 1; step <= 60; step++) {
        used[AREA(HEAP)] = 60 + step / 2.0;
        tick();
        turn_over_cache(step);
    }
    ck_assert_str_eq(assert_verdict(true, AREA(HEAP), PATTERN(LEAK))->suspects[0]->holder[0], "static Leak.ALL");
}
END_TEST

START_TEST(a_checkpoint_fits_any_budget_and_keeps_the_verdict_while_it_can)
{
    struct scenario scenario = late_leak(100);
    const struct outcome outcome = simulate(&scenario);
    for (size_t budget_bytes = 0; budget_bytes < 12000; budget_bytes += 250) {
        Oomen__Checkpoint *checkpoint = model_checkpoint(outcome.model, budget_bytes);
        ck_assert_uint_le(oomen__checkpoint__get_packed_size(checkpoint), budget_bytes);
        model = model_new();
        clock_s = outcome.failed_s;
        APPLY(checkpoint, CHECKPOINT, checkpoint);
        char said[sizeof outcome.verdict];
        model_say_verdict(model, AREA(HEAP), said, sizeof said);
        ck_assert(budget_bytes < 2000 || strcmp(said, outcome.verdict) == 0);
        ck_assert_int_le(text_count(said, "\n"), 8);
        ck_assert_uint_eq(model_dropped(model), 0);
        oomen__checkpoint__free_unpacked(checkpoint, NULL);
        model_free(model);
    }
    model_free(outcome.model);
}
END_TEST

START_TEST(malformed_records_are_counted)
{
    start(NULL);
    Oomen__SiteTotals totals = OOMEN__SITE_TOTALS__INIT;
    totals.n_ids = 1;
    totals.ids = (uint32_t[]){7};
    APPLY(site_totals, SITE_TOTALS, &totals);
    Oomen__Regions regions = OOMEN__REGIONS__INIT;
    regions.n_kinds = 1;
    regions.kinds = (uint32_t[]){1};
    APPLY(regions, REGIONS, &regions);
    run_out(AREA(EDEN), 1, 1);
    ck_assert_uint_eq(model_dropped(model), 3);
    assert_verdict(true, AREA(NONE), PATTERN(HEALTHY));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("model");
    TCase *rules = test_case(suite, "rules", NULL);
    tcase_add_loop_test(rules, dead_buffers_count_only_where_nothing_will_collect_them, 0, 2);
    tcase_add_loop_test(rules, the_collectors_reserve_is_no_room_for_the_program, 0, 2);
    tcase_add_test(rules, an_owner_of_classes_has_a_history_that_comes_to_its_bytes);
    tcase_add_loop_test(rules, a_direct_request_of_unknown_size_is_to_blame_if_there_was_room, 0, 2);
    tcase_add_test(rules, repeats_that_are_counted_after_a_recovery_are_no_new_failure);
    tcase_add_test(rules, metaspace_is_full_when_its_committed_size_is);
    tcase_add_loop_test(rules, a_request_is_to_blame_only_if_there_was_room_for_normal_work, 0, COUNT_OF(REQUESTS));
    tcase_add_loop_test(rules, thrashing_warns_without_growth_or_an_error, 0, 2);
    tcase_add_loop_test(rules, stalls_of_a_concurrent_collector_are_thrashing_only_in_a_full_heap, 0, 2);
    tcase_add_loop_test(rules, early_promotion_is_watched_while_it_forces_full_collections, 0, 2);
    tcase_add_loop_test(rules, a_finalizer_queue_is_watched_if_it_grows, 0, 2);
    tcase_add_test(rules, a_new_path_to_an_owner_does_not_take_its_blame);
    tcase_add_test(rules, humongous_waste_is_watched_until_its_arrays_are_freed);
    tcase_add_loop_test(rules, classes_count_as_kept_once_they_have_outlasted_promotion, 0, 2);
    tcase_add_test(rules, the_end_of_the_run_outranks_a_warning_which_outranks_a_survived_failure);
    tcase_add_test(rules, turnover_in_a_level_cache_is_not_growth);
    tcase_add_test(rules, the_compilers_warm_up_is_not_watched);
    TCase *parts = test_case(suite, "parts", NULL);
    tcase_add_test(parts, a_checkpoint_fits_any_budget_and_keeps_the_verdict_while_it_can);
    tcase_add_test(parts, malformed_records_are_counted);

    return suite;
}
