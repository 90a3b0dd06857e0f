/* Allocated and live bytes against programs whose true figures are known, and the price of knowing them. */
#include "tests/support/records.h"

/* Sums a column over the sites in one method. */
static double bytes_at(const json_t *report, const char *method, const char *column)
{
    double bytes = 0;
    const json_t *sites = json_at(report, "sites");
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *site = json_array_get(sites, i);
        if (json_at(site, "stack.0") && strstr(json_text_at(site, "stack.0"), method))
            bytes += json_number_at(site, column);
    }
    return bytes;
}

static const json_t *run_scene(const char *scene, const char *flags, const char *options)
{
    jdk_require(11, "allocation sampler");
    const struct process *jvm =
        jvm_run(&(struct jvm){.main = "KnownTruth", .arguments = scene, .flags = flags, .options = options});
    ck_assert_msg(jvm->status == 0, "%s", jvm->err);
    return oomen_json("report --json run.trace");
}

/* 48 MB is 3,000 samples, or 1,500 after thinning, so 15% is six standard errors. */
static void expect_mixed_scene(const json_t *report, double live_margin, bool tracks_large)
{
    ASSERT_NEAR(bytes_at(report, "keepSmall", "allocated_bytes"), 48 * MB, 0.15 * 48 * MB);
    ASSERT_NEAR(bytes_at(report, "keepLarge", "allocated_bytes"), 48 * MB, 0.15 * 48 * MB);
    ASSERT_NEAR(bytes_at(report, "dropSmall", "allocated_bytes"), 192 * MB, 0.15 * 192 * MB);
    ASSERT_NEAR(bytes_at(report, "dropLarge", "allocated_bytes"), 192 * MB, 0.15 * 192 * MB);
    ASSERT_NEAR(bytes_at(report, "keepSmall", "live_bytes"), 48 * MB, live_margin * 48 * MB);
    if (tracks_large)
        ASSERT_NEAR(bytes_at(report, "keepLarge", "live_bytes"), 48 * MB, live_margin * 48 * MB);
    ASSERT_NEAR(bytes_at(report, "dropSmall", "live_bytes") + bytes_at(report, "dropLarge", "live_bytes"), 0, MB);
}

START_TEST(allocated_and_live_bytes_are_right_under_each_collector)
{
    const json_t *report = run_scene("mixed", format("-Xmx256m %s", jdk_gc_flags(_i)), "file=run.trace,interval=16k");
    /* Generational ZGC cannot free young garbage that is tracked, so it tracks a few hundred small objects,
     * and too few large ones to tell. */
    const bool is_sparse = _i == GC_Z && jdk_version() > 21;
    expect_mixed_scene(report, is_sparse ? 0.5 : 0.2, !is_sparse);
    ck_assert_str_eq(json_text_at(report, "jvm.collector"), GC_NAMES[_i]);
    ck_assert_double_gt(json_number_at(report, "gc.pauses"), 2);
}
END_TEST

START_TEST(they_are_right_through_public_interfaces_alone)
{
    const json_t *report = run_scene("mixed", "-Xmx256m", "file=run.trace,interval=16k,internals=off");
    expect_mixed_scene(report, 0.25, true);
    ASSERT_HAS(json_shown(report), "internals=off");
}
END_TEST

/* 22,000 samples for a table of 8,192. */
START_TEST(a_full_table_does_not_blind_it_to_a_later_leak)
{
    const json_t *report = run_scene("two-leaks", "-Xmx2g -XX:+UseG1GC", "file=run.trace,interval=64k");
    ASSERT_NEAR(bytes_at(report, "keepFirst", "live_bytes"), 600 * MB, 60 * MB);
    ASSERT_NEAR(bytes_at(report, "keepSecond", "live_bytes"), 800 * MB, 80 * MB);
}
END_TEST

START_TEST(tracking_keeps_nothing_alive)
{
    const char *flags = format("-Xmx128m -XX:+ExplicitGCInvokesConcurrent %s", jdk_gc_flags(GC_G1 + _i % 3));
    const char *options = _i < 3 ? "file=run.trace" : "file=run.trace,internals=off";
    jdk_require(11, "allocation sampler");
    const struct process *jvm =
        jvm_run(&(struct jvm){.main = "KnownTruth", .arguments = "release", .flags = flags, .options = options});
    ASSERT_NEAR(printed_number(jvm, "alive"), 0, 0);
}
END_TEST

/* A weak handle would make each of them wait for a marking cycle or a full collection. */
START_TEST(g1_still_frees_humongous_garbage_at_young_pauses)
{
    const json_t *report = run_scene("humongous", "-Xmx128m -XX:+UseG1GC", NULL);
    ASSERT_NEAR(bytes_at(report, "KnownTruth.main", "allocated_bytes"), 900 * MB, 90 * MB);
    ASSERT_NEAR(bytes_at(report, "KnownTruth.main", "live_bytes"), 0, MB);
    const json_t *pauses = records_of("run.trace", "gc");
    double freed_bytes = 0;
    for (size_t i = 0; i < json_array_size(pauses); i++) {
        const json_t *pause = json_array_get(pauses, i);
        if (strcmp(json_text_at(pause, "kind"), "GC_YOUNG") == 0)
            freed_bytes += json_number_at(pause, "heap_before_bytes") - json_number_at(pause, "heap_after_bytes");
    }
    ck_assert_double_gt(freed_bytes, 450 * MB);
}
END_TEST

START_TEST(without_the_sampler_it_says_so_once_and_records_the_rest)
{
    const char *prelude = jdk_version() < 11 ? "" : "export JAVA_TOOL_OPTIONS=-agentpath:" NATIVE_DIR "/librival.so";
    const struct process *jvm =
        jvm_run(&(struct jvm){.main = "KnownTruth", .arguments = "release", .prelude = prelude});
    ck_assert_int_eq(jvm->status, 0);
    ck_assert_int_eq(text_count(jvm->err, "[oomen]"), 1);
    ASSERT_HAS(jvm->err, "allocation sampler");
    const json_t *pause = json_find(records_of("run.trace", "gc"), "System.gc()");
    ck_assert_double_gt(json_number_at(pause, "heap_before_bytes"), 19 * MB);
    ck_assert_double_gt(json_number_at(pause, "heap_after_bytes"), 19 * MB);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("estimates");
    TCase *quick = test_case(suite, "on every JDK", "quick");
    tcase_add_loop_test(quick, allocated_and_live_bytes_are_right_under_each_collector, 0, GC_COUNT);
    tcase_add_loop_test(quick, tracking_keeps_nothing_alive, 0, 4);
    tcase_add_test(quick, g1_still_frees_humongous_garbage_at_young_pauses);
    tcase_add_test(quick, without_the_sampler_it_says_so_once_and_records_the_rest);
    TCase *rest = test_case(suite, "the rest", NULL);
    tcase_add_test(rest, they_are_right_through_public_interfaces_alone);
    tcase_add_test(rest, a_full_table_does_not_blind_it_to_a_later_leak);
    return suite;
}
