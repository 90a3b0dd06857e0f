/* The runtime-area model against the JVM's own beans, its tenuring log and Unsafe. */
#include "tests/support/records.h"

#include <math.h>
#include <stdlib.h>

static const char *const VARIANTS[] = {"-XX:-UseCompressedOops", "-XX:+PerfDisableSharedMem", "-XX:-UsePerfData",
                                       "-XX:ObjectAlignmentInBytes=16", "-XX:+UseCompactObjectHeaders"};

static const char *variant_flags(int variant)
{
    if (strstr(VARIANTS[variant], "Compact"))
        jdk_require(25, "compact headers");
    return format("-XX:+UseG1GC %s", VARIANTS[variant]);
}

static void expect_figure(const struct process *jvm, const json_t *model, const char *key, double slack_bytes)
{
    if (!strstr(jvm->out, format("%s=", key)) || printed_number(jvm, key) < 0)
        return;
    const double expected = printed_number(jvm, key);
    const double actual = json_number_at(model, format("areas.%s", key));
    ck_assert_msg(fabs(actual - expected) <= fmax(expected / 100, slack_bytes), "%s is %.0f, and the JVM says %.0f",
                  key, actual, expected);
}

static void expect_threads(const json_t *model)
{
    const json_t *spinner = json_find(json_at(model, "threads"), "\"spinner\"");
    ck_assert_str_eq(json_text_at(spinner, "state"), "RUNNABLE");
    ck_assert_str_eq(json_text_at(spinner, "pc.method"), "Areas.descend");
    const char *source = file_read(SOURCE_DIR "/tests/java/Areas.java", NULL);
    const int line = 1 + text_count(format("%.*s", (int)(strstr(source, "for (spinning") - source), source), "\n");
    ASSERT_NEAR(json_number_at(spinner, "pc.line"), line, 0);
    ASSERT_NEAR(json_number_at(spinner, "stack_size_bytes"), 2 * MB, 0.02 * MB);
    ck_assert_double_gt(json_number_at(spinner, "stack_used_bytes"), 300 * 8);
    ck_assert_str_eq(json_text_at(json_find(json_at(model, "threads"), "\"blocked\""), "state"), "BLOCKED");
    ck_assert(json_is_null(json_at(json_find(json_at(model, "threads"), "\"Finalizer\""), "pc")));
}

static void expect_areas(const char *flags, bool has_counters)
{
    /* -Xbatch, so that no compilation ends between the program's reading and the agent's. */
    const struct process *jvm = jvm_run(&(struct jvm){.main = "Areas", .flags = format("-Xmx128m -Xbatch %s", flags)});
    ck_assert_msg(jvm->status == 0, "%s", jvm->err);
    const json_t *model = oomen_json("replay --json --at end run.trace");
    /* The beans count whole regions or pages, and the program takes one more TLAB or so after it has read them. */
    const double unit_bytes = strstr(flags, "UseZGC") ? 2 * MB : MB;
    static const char *const heap_areas[] = {"heap", "eden", "survivor", "old"};
    static const char *const other_areas[] = {"metaspace",     "class_space", "code_cache",
                                              "code_profiled", "direct",      "mapped"};
    static const char *const columns[] = {"used_bytes", "committed_bytes", "limit_bytes"};
    for (int column = 0; column < COUNT_OF(columns); column++) {
        for (int i = 0; i < COUNT_OF(heap_areas); i++) {
            const char *key = format("%s.%s", heap_areas[i], columns[column]);
            /* JDK 8 and 11 round G1's survivors up, and take that from the old generation. ZGC's pools are its own. */
            const bool is_comparable = (i == 0 || !strstr(flags, "UseZGC")) && (i != 2 || column != 2);
            if (is_comparable)
                expect_figure(jvm, model, key, unit_bytes * (jdk_version() < 17 ? 2 : 1));
        }
        for (int i = 0; i < COUNT_OF(other_areas); i++)
            if (has_counters || column != 1 || i > 1)
                expect_figure(jvm, model, format("%s.%s", other_areas[i], columns[column]),
                              column == 1 ? MB / 2 : MB / 8);
    }
    ASSERT_NEAR(json_number_at(model, "areas.direct.limit_bytes"), printed_number(jvm, "heap.limit_bytes"), 2 * MB);
    const json_t *snapshot = record_last("run.trace", "snapshot");
    ASSERT_NEAR(json_number_at(snapshot, "interned_strings"), 55000, 5000);
    if (has_counters)
        ASSERT_NEAR(json_number_at(snapshot, "classes_loaded"), printed_number(jvm, "classes"), 30);
    expect_threads(model);

    double region_bytes = 0;
    const json_t *regions = json_at(model, "regions");
    for (size_t i = 0; i < json_array_size(regions); i++)
        region_bytes += json_number_at(json_array_get(regions, i), "used_bytes");
    if (strstr(flags, "UseG1GC") || strstr(flags, "UseShenandoahGC")) {
        ASSERT_NEAR(region_bytes, json_number_at(model, "areas.heap.used_bytes"), 1.1 * MB);
        ck_assert_ptr_nonnull(json_find(regions, "humongous"));
    }
    const double resident_bytes = json_number_at(model, "areas.process.used_bytes");
    /* The kernel charges for ZGC's heap before it is touched. */
    const double untouched_bytes = strstr(flags, "UseZGC") ? json_number_at(model, "areas.heap.committed_bytes") : 0;
    ck_assert_double_le(resident_bytes, (double)jvm->usage.ru_maxrss * 1024 + untouched_bytes + 2 * MB);
    ck_assert_double_gt(resident_bytes, json_number_at(snapshot, "heap_resident_bytes") +
                                            json_number_at(model, "areas.native.used_bytes"));
}

START_TEST(areas_agree_with_the_beans_under_each_collector)
{
    expect_areas(jdk_gc_flags(_i), true);
}
END_TEST

START_TEST(areas_agree_with_the_beans_under_other_flags)
{
    expect_areas(variant_flags(_i), !strstr(VARIANTS[_i], "UsePerfData"));
}
END_TEST

START_TEST(with_the_internals_off_the_rest_is_unknown_and_not_zero)
{
    const struct process *jvm =
        jvm_run(&(struct jvm){.main = "Areas", .flags = "-Xmx128m", .options = "file=run.trace,internals=off"});
    const json_t *model = oomen_json("replay --json --at end run.trace");
    expect_figure(jvm, model, "heap.used_bytes", 2 * MB);
    expect_figure(jvm, model, "heap.limit_bytes", 0);
    expect_figure(jvm, model, "direct.used_bytes", 0);
    ck_assert(json_is_null(json_at(model, "areas.eden.used_bytes")));
    ck_assert(json_is_null(json_at(model, "areas.native.used_bytes")));
    ck_assert_str_eq(json_text_at(json_find(json_at(model, "threads"), "\"spinner\""), "pc.method"), "Areas.descend");
    ASSERT_HAS(oomen("report run.trace")->out, "internals=off");
}
END_TEST

static const char *after_last(const char *text, const char *part)
{
    ASSERT_HAS(text, part);
    while (strstr(text, part))
        text = strstr(text, part) + strlen(part);
    return text;
}

START_TEST(ages_agree_with_the_tenuring_log)
{
    const char *log = jdk_version() < 9 ? "-XX:+PrintTenuringDistribution" : "-Xlog:gc+age=trace";
    const char *flags = format("-Xmx128m -Xmn24m -XX:SurvivorRatio=4 %s %s", log, jdk_gc_flags(_i ? GC_G1 : GC_SERIAL));
    const struct process *jvm =
        jvm_run(&(struct jvm){.main = "Ages", .flags = flags, .options = "file=run.trace,interval=16k"});
    const json_t *model = oomen_json("replay --json --at end run.trace");
    const char *last_table = after_last(jvm->out, "- age   1:") - strlen("- age   1:");
    for (int age = 1; age <= 4; age++) {
        const char *line = strstr(last_table, format("- age   %d:", age));
        ASSERT_NEAR(json_number_at(model, format("ages.%d", age)), strtod(line + strlen("- age   1:"), NULL), 0);
    }
    ASSERT_NEAR(json_number_at(model, "tenuring_threshold"), strtod(after_last(jvm->out, "new threshold "), NULL), 0);
    if (jdk_version() < 11)
        return;
    const json_t *headers = record_last("run.trace", "headers");
    ck_assert_double_gt(json_number_at(headers, "ages.2") + json_number_at(headers, "ages.3"), 0);
    ck_assert_double_gt(json_number_at(headers, "in_survivor"), 10);
}
END_TEST

/* The estimate is from about 200 samples, so its standard error is 7%. */
START_TEST(parallels_ages_are_estimated_from_the_samples)
{
    jdk_require(11, "allocation sampler");
    jvm_run(&(struct jvm){.main = "Ages",
                          .flags = "-Xmx128m -Xmn24m -XX:SurvivorRatio=4 -XX:+UseParallelGC -XX:-UseAdaptiveSizePolicy",
                          .options = "file=run.trace,interval=8k"});
    const json_t *ages = json_at(oomen_json("replay --json --at end run.trace"), "ages");
    double total_bytes = 0;
    int used_ages = 0;
    for (size_t age = 0; age < json_array_size(ages); age++) {
        total_bytes += json_number_value(json_array_get(ages, age));
        used_ages += json_number_value(json_array_get(ages, age)) > 0;
    }
    const json_t *survivor = json_find(json_at(record_last("run.trace", "snapshot"), "gauges"), "\"AREA_SURVIVOR\"");
    ASSERT_NEAR(total_bytes, json_number_at(survivor, "used"), json_number_at(survivor, "used") / 2);
    ck_assert_int_ge(used_ages, 4);
    ck_assert_double_eq(json_number_value(json_array_get(ages, 0)), 0);
}
END_TEST

static void expect_marks(const char *flags)
{
    const char *all = format("-Xmx256m -XX:+IgnoreUnrecognizedVMOptions -XX:-UseBiasedLocking %s", flags);
    const struct process *jvm =
        jvm_run(&(struct jvm){.main = "Marks", .flags = all, .options = "file=run.trace,interval=16k"});
    ck_assert_msg(jvm->status == 0, "%s", jvm->err);
    const json_t *model = oomen_json("replay --json --at end run.trace");
    /* Generational ZGC tracks too few large objects to count their marks. */
    if (jdk_version() >= 11 && !(jdk_version() > 21 && strstr(flags, "UseZGC"))) {
        /* A few of the JDK's own objects are hashed or locked too, and a few of ours escape the sampler. */
        ASSERT_NEAR(json_number_at(model, "headers.hashed"), 36, 19);
        ASSERT_NEAR(json_number_at(model, "headers.inflated"), 10, 3);
        ASSERT_NEAR(json_number_at(model, "headers.locked"), 5, 3);
    }
    const json_t *ragged = json_find(json_at(model, "classes"), "Marks$Ragged");
    ck_assert_msg(ragged, "%s", json_shown(json_at(model, "classes")));
    ASSERT_NEAR(json_number_at(ragged, "objects"), 100000, 15000);
    ck_assert_uint_eq(json_array_size(json_at(ragged, "fields")), 4);
    double data_bytes = 0;
    for (size_t i = 0; i < 4; i++) {
        const json_t *field = json_at(ragged, format("fields.%zu", i));
        ASSERT_NEAR(json_number_at(field, "offset_bytes"), printed_number(jvm, json_text_at(field, "name")), 0);
        data_bytes += json_number_at(field, "size_bytes");
    }
    ASSERT_NEAR(json_number_at(ragged, "header_bytes") + json_number_at(ragged, "padding_bytes") +
                    data_bytes * json_number_at(ragged, "objects"),
                json_number_at(ragged, "bytes"), 0);
}

START_TEST(headers_and_layouts_are_read_under_each_collector)
{
    if (_i == GC_Z)
        jdk_require(17, "ZGC whose pages can be read");
    expect_marks(jdk_gc_flags(_i));
}
END_TEST

START_TEST(headers_and_layouts_are_read_in_other_formats)
{
    expect_marks(variant_flags(_i));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("areas");
    TCase *quick = test_case(suite, "on every JDK", "quick");
    tcase_add_loop_test(quick, areas_agree_with_the_beans_under_each_collector, 0, GC_COUNT);
    tcase_add_loop_test(quick, ages_agree_with_the_tenuring_log, 0, 2);
    tcase_add_test(test_case(suite, "estimated ages", NULL), parallels_ages_are_estimated_from_the_samples);
    tcase_add_loop_test(quick, headers_and_layouts_are_read_under_each_collector, 0, GC_COUNT);
    tcase_add_loop_test(quick, headers_and_layouts_are_read_in_other_formats, 3, COUNT_OF(VARIANTS));
    TCase *rest = test_case(suite, "the rest", NULL);
    tcase_add_loop_test(rest, areas_agree_with_the_beans_under_other_flags, 0, COUNT_OF(VARIANTS));
    tcase_add_loop_test(rest, headers_and_layouts_are_read_in_other_formats, 0, 1);
    tcase_add_test(rest, with_the_internals_off_the_rest_is_unknown_and_not_zero);
    return suite;
}
