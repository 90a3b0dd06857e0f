/* Each way of running out is caught with its evidence, and the JVM then ends exactly as it would have without us. */
#include "tests/support/records.h"

#include <unistd.h>

struct outcome {
    const struct process *jvm;
    const json_t *report, *failure;
    const char *suspect;
};

static struct outcome fail_with(struct jvm jvm, const char *area)
{
    jvm.main = "Failures";
    jvm.prelude = format("ulimit -c 0; %s", jvm.prelude ? jvm.prelude : "");
    struct outcome outcome = {jvm_run(&jvm), oomen_json("report --json run.trace")};
    ck_assert_msg(text_count(outcome.jvm->err, "[oomen] verdict:") == 1, "%s%s", outcome.jvm->out, outcome.jvm->err);
    ck_assert_str_eq(json_text_at(outcome.report, "verdict.area"), area);
    outcome.failure = json_array_get(records_of("run.trace", "failure"), 0);
    outcome.suspect = json_shown(json_at(outcome.report, "verdict.suspects.0"));
    return outcome;
}

static const struct {
    const char *flag, *says;
    int status;
} ENDINGS[] = {
    {"", "java.lang.OutOfMemoryError", 1},
    {"-XX:+ExitOnOutOfMemoryError", "Terminating due to java.lang.OutOfMemoryError: Java heap space", 3},
    {"-XX:+CrashOnOutOfMemoryError", "Aborting due to java.lang.OutOfMemoryError: Java heap space", 128 + SIGABRT},
    {"-XX:+HeapDumpOnOutOfMemoryError", "Heap dump file created", 1},
    {"'-XX:OnOutOfMemoryError=kill -9 %p'", "Executing", 128 + SIGKILL},
};

START_TEST(a_full_heap_has_all_its_evidence_under_each_flag)
{
    const struct outcome it =
        fail_with((struct jvm){.arguments = "heap", .flags = format("-Xmx32m %s", ENDINGS[_i].flag)}, "heap");
    ck_assert_int_eq(it.jvm->status, ENDINGS[_i].status);
    ASSERT_HAS(format("%s%s", it.jvm->out, it.jvm->err), ENDINGS[_i].says);
    ASSERT_HAS(it.suspect, "\"class\":\"double[]\"");
    ASSERT_HAS(it.suspect, "static Failures.KEPT");
    ck_assert_str_eq(json_text_at(it.failure, "thread"), "main");
    ASSERT_HAS(json_text_at(it.failure, "stack.0"), "Failures.fillHeap:");
    ck_assert_str_eq(json_text_at(it.failure, "request_class"), "double[]");
    ASSERT_HAS(json_shown(records_of("run.trace", "threads")),
               "\"name\":\"main\",\"state\":\"RUNNABLE\",\"method\":\"Failures.fillHeap\"");
    if (jdk_version() < 11)
        return;
    ASSERT_HAS(it.suspect, "Failures.fillHeap");
    ASSERT_NEAR(json_number_at(it.failure, "request_bytes"), 32016, 0);
}
END_TEST

START_TEST(a_full_heap_is_explained_under_each_collector)
{
    const char *flags = format("-Xmx64m -XX:+ExitOnOutOfMemoryError %s", jdk_gc_flags(_i));
    const struct outcome it = fail_with((struct jvm){.arguments = "heap", .flags = flags}, "heap");
    ck_assert_int_eq(it.jvm->status, 3);
    ASSERT_HAS(it.suspect, "\"class\":\"double[]\"");
    if (_i == GC_Z && jdk_version() < 17)
        ASSERT_HAS(json_shown(it.report), "no holders under this JDK's ZGC");
    else
        ASSERT_HAS(it.suspect, "static Failures.KEPT");
}
END_TEST

START_TEST(a_tiny_heap_is_explained)
{
    ASSERT_HAS(fail_with((struct jvm){.arguments = "heap", .flags = "-Xmx5m"}, "heap").suspect, "static Failures.KEPT");
}
END_TEST

START_TEST(a_first_request_that_is_too_large_is_the_suspect)
{
    static const struct {
        const char *way, *area, *class_name;
        double bytes;
    } cases[] = {{"oversized", "heap", "long[]", 800000016},
                 {"array-limit", "heap", "int[]", 4.0 * INT32_MAX},
                 {"oversized-direct", "direct", "java.nio.DirectByteBuffer", 1 << 30}};
    const struct outcome it = fail_with((struct jvm){.arguments = cases[_i].way, .flags = "-Xmx64m"}, cases[_i].area);
    ck_assert_str_eq(json_text_at(it.report, "verdict.pattern"), "oversized_allocation");
    ck_assert_str_eq(json_text_at(it.report, "verdict.suspects.0.class"), cases[_i].class_name);
    ASSERT_HAS(it.suspect, "Failures.main:");
    /* JDK 8 does not say how much was asked for, so only a walk can rule out an array that is growing. */
    const bool knows_size = jdk_version() >= 11 || _i > 0;
    ck_assert_uint_eq(json_array_size(records_of("run.trace", "walk")), !knows_size);
    if (knows_size)
        ASSERT_NEAR(json_number_at(it.failure, "request_bytes"), cases[_i].bytes, 0);
}
END_TEST

START_TEST(an_oversized_request_does_not_silence_the_exhaustion_that_follows)
{
    jdk_require(11, "way to tell the size of a failed request");
    const struct process *jvm = jvm_run(&(struct jvm){.main = "Failures",
                                                      .arguments = "oversized-then-heap",
                                                      .flags = "-Xmx32m",
                                                      .options = "file=run.trace,termination=message"});
    ck_assert_int_eq(text_count(jvm->err, "[oomen] verdict:"), 2);
    ASSERT_HAS(file_read("message", NULL), "Failures.KEPT");
}
END_TEST

START_TEST(many_threads_that_swallow_errors_give_one_verdict_and_a_count)
{
    const struct outcome it = fail_with((struct jvm){.arguments = "many-threads", .flags = "-Xmx64m"}, "heap");
    ck_assert_int_eq(it.jvm->status, 0);
    ASSERT_NEAR(json_number_at(it.report, "failures.0.count"), 40, 0);
}
END_TEST

START_TEST(an_error_that_is_only_constructed_is_no_failure)
{
    ASSERT_LACKS(jvm_run(&(struct jvm){.main = "Failures", .arguments = "sentinel"})->err, "verdict");
    ck_assert_str_eq(json_text_at(oomen_json("report --json run.trace"), "verdict.pattern"), "healthy");
}
END_TEST

START_TEST(direct_memory_has_a_site_and_a_holder)
{
    const struct outcome it =
        fail_with((struct jvm){.arguments = "direct", .flags = "-XX:MaxDirectMemorySize=32m"}, "direct");
    ASSERT_HAS(it.suspect, "Failures.reserveBuffer");
    ASSERT_HAS(it.suspect, "static Failures.KEPT");
    ASSERT_NEAR(json_number_at(it.failure, "limit"), 32 * MB, 0);
}
END_TEST

START_TEST(class_metadata_has_a_loader_a_site_and_a_holder)
{
    const char *flags =
        _i ? "-XX:CompressedClassSpaceSize=16m" : "-XX:MaxMetaspaceSize=48m -XX:+ExitOnOutOfMemoryError";
    const struct outcome it =
        fail_with((struct jvm){.arguments = "classes", .flags = flags}, _i ? "class_space" : "metaspace");
    ASSERT_HAS(it.suspect, "\"class\":\"Failures$Definer\"");
    ASSERT_HAS(it.suspect, "Failures.grow");
    ASSERT_HAS(it.suspect, "static Failures.KEPT");
}
END_TEST

START_TEST(a_jvm_that_fails_while_it_starts_is_explained)
{
    jdk_require(17, "way to start with so little metaspace: it refuses before it loads an agent");
    const struct outcome it =
        fail_with((struct jvm){.arguments = "sentinel", .flags = "-Xshare:off -XX:MaxMetaspaceSize=2m"}, "metaspace");
    ck_assert_int_eq(it.jvm->status, 1);
}
END_TEST

START_TEST(threads_have_a_site_a_name_and_a_limit)
{
    const struct outcome it = fail_with(
        (struct jvm){.arguments = "threads",
                     .flags = "-Xmx32m -Xss32m -XX:CompressedClassSpaceSize=32m -XX:ReservedCodeCacheSize=32m",
                     .prelude = "export MALLOC_ARENA_MAX=2; ulimit -v 4194304"},
        "threads");
    ASSERT_HAS(it.suspect, "Failures.startWorker");
    ASSERT_HAS(json_text_at(it.failure, "detail"), "address space");
    ASSERT_HAS(json_shown(records_of("run.trace", "names")), "\"label\":\"idler-N\"");
}
END_TEST

START_TEST(a_caught_stack_overflow_has_its_cycle_its_entry_and_a_count)
{
    const struct outcome it =
        fail_with((struct jvm){.arguments = "overflow", .flags = _i ? "-Xint" : "-Xbatch"}, "stack");
    ck_assert_int_eq(it.jvm->status, 0);
    ck_assert_uint_eq(json_array_size(json_at(it.failure, "stack")), 2);
    ASSERT_HAS(it.suspect, "Failures.ping");
    ASSERT_HAS(it.suspect, "Failures.pong");
    ASSERT_HAS(json_text_at(it.failure, "entered_by.0"), "Failures.enter");
    ck_assert_double_gt(json_number_at(it.failure, "depth"), 2000);
    ASSERT_NEAR(json_number_at(it.report, "failures.0.count"), 25, 0);
}
END_TEST

/* The library is loaded after the agent, and the process is killed as a container's limit would have it. */
START_TEST(a_leaking_jni_library_is_named_by_its_c_function)
{
    const char *allocator = allocator_prelude(_i);
    struct process *jvm = jvm_start(&(struct jvm){.main = "Failures",
                                                  .arguments = "native",
                                                  .flags = "-Xmx32m",
                                                  .options = "file=run.trace,limit=280m,termination=message",
                                                  .prelude = allocator});
    process_wait_for(jvm, "[oomen] warning:");
    WAIT_UNTIL(json_at(oomen_json("report --json run.trace"), "alerts.0") &&
               strstr(file_read("message", NULL), "native"));
    WAIT_UNTIL(json_find(records_of("run.trace", "alert"), "LEVEL_WARNING"));
    process_kill(jvm, SIGKILL);
    const json_t *report = NULL;
    WAIT_UNTIL(strcmp(json_text_at(report = oomen_json("report --json run.trace"), "ending"), "killed") == 0);
    ck_assert_str_eq(json_text_at(report, "verdict.area"), "native");
    ck_assert_str_eq(json_text_at(report, "verdict.suspects.0.stack.0"), "forget_frame_buffer");
    ASSERT_HAS(json_shown(json_at(report, "verdict.suspects.0.stack")), "Failures.decodeFrame");
    ASSERT_LACKS(json_shown(json_at(report, "verdict.suspects")), "use_scratch_buffer");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("failures");
    TCase *quick = test_case(suite, "on every JDK", "quick");
    tcase_add_loop_test(quick, a_full_heap_has_all_its_evidence_under_each_flag, 0, COUNT_OF(ENDINGS));
    tcase_add_loop_test(quick, a_full_heap_is_explained_under_each_collector, 0, GC_COUNT);
    tcase_add_test(quick, a_tiny_heap_is_explained);
    tcase_add_loop_test(quick, a_first_request_that_is_too_large_is_the_suspect, 0, 3);
    tcase_add_test(quick, an_oversized_request_does_not_silence_the_exhaustion_that_follows);
    tcase_add_test(quick, many_threads_that_swallow_errors_give_one_verdict_and_a_count);
    tcase_add_test(quick, an_error_that_is_only_constructed_is_no_failure);
    tcase_add_test(quick, direct_memory_has_a_site_and_a_holder);
    tcase_add_loop_test(quick, class_metadata_has_a_loader_a_site_and_a_holder, 0, 2);
    tcase_add_test(quick, a_jvm_that_fails_while_it_starts_is_explained);
    tcase_add_test(quick, threads_have_a_site_a_name_and_a_limit);
    tcase_add_loop_test(quick, a_caught_stack_overflow_has_its_cycle_its_entry_and_a_count, 0, 2);
    tcase_add_test(quick, a_leaking_jni_library_is_named_by_its_c_function);
    tcase_add_loop_test(test_case(suite, "the rest", NULL), a_leaking_jni_library_is_named_by_its_c_function, 1,
                        ALLOCATOR_COUNT);
    return suite;
}
