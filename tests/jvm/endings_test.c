/* Each way in which a JVM ends gets a true account, and --fail-on agrees with it. */
#include "tests/support/records.h"

#include <unistd.h>

static const json_t *end_with(struct jvm jvm)
{
    jvm.main = "Endings";
    jvm.prelude = format("ulimit -c 0; %s", jvm.prelude ? jvm.prelude : "");
    process_finish(jvm_start(&jvm));
    return oomen_json("report --json run.trace");
}

static void assert_ending(const json_t *report, const char *ending, const char *cause, const char *words)
{
    ck_assert_str_eq(json_text_at(report, "ending"), ending);
    ck_assert_str_eq(json_text_at(report, "ended_by"), cause);
    ASSERT_HAS(json_text_at(report, "verdict.summary"), words);
    ASSERT_LACKS(json_text_at(report, "verdict.summary"), "healthy");
}

START_TEST(a_fault_in_native_code_is_a_crash_for_another_reason)
{
    const char *flags = _i && jdk_version() > 8 ? "-Xmx32m -XX:-CreateCoredumpOnCrash" : "-Xmx32m";
    const json_t *report = end_with((struct jvm){.arguments = "fault", .flags = flags});
    assert_ending(report, "crashed", "other", "SIGSEGV in [libjvm.so");
    ck_assert_int_eq(oomen("report --fail-on failure run.trace")->status, 3);
}
END_TEST

START_TEST(a_crash_for_want_of_memory_blames_what_grew)
{
    const json_t *report =
        end_with((struct jvm){.arguments = "400000",
                              .flags = "-Xms16m -Xmx600m -Xss256k -XX:+UseG1GC -XX:ParallelGCThreads=2",
                              .prelude = "ulimit -d 400000"});
    assert_ending(report, "crashed", "memory", "the system refused it more memory");
    ASSERT_HAS(json_text_at(report, "failures.0.message"), "insufficient memory");
    if (jdk_version() >= 11)
        ASSERT_HAS(json_shown(json_at(report, "verdict.suspects.0.stack")), "Endings.leak");
}
END_TEST

/* Whether zlib or the JVM itself is refused first is chance. */
START_TEST(a_native_method_that_runs_out_of_address_space_is_a_failure)
{
    const json_t *report =
        end_with((struct jvm){.arguments = "deflaters",
                              .flags = "-Xms16m -Xmx64m -XX:+UseSerialGC -XX:CompressedClassSpaceSize=64m "
                                       "-XX:ReservedCodeCacheSize=32m -XX:CICompilerCount=2",
                              .prelude = "ulimit -v 1000000; export MALLOC_ARENA_MAX=2"});
    ck_assert_str_eq(json_text_at(report, "ended_by"), "memory");
    ck_assert_str_eq(json_text_at(report, "failures.0.area"), "native");
    ck_assert_str_eq(json_text_at(report, "verdict.area"), "native");
}
END_TEST

START_TEST(the_exit_flag_is_explained_without_internals)
{
    jdk_require(11, "the allocation sampler");
    const json_t *report = end_with((struct jvm){.arguments = "60000",
                                                 .flags = "-Xmx64m -XX:+UseG1GC -XX:+ExitOnOutOfMemoryError",
                                                 .options = "file=run.trace,internals=off"});
    ck_assert_str_eq(json_text_at(report, "ended_by"), "memory");
    ck_assert_str_eq(json_text_at(report, "verdict.area"), "heap");
    ck_assert_str_eq(json_text_at(report, "verdict.pattern"), "leak");
    ck_assert_ptr_nonnull(json_find(json_at(report, "alerts"), "warning"));
}
END_TEST

START_TEST(the_failure_that_ended_the_run_leads)
{
    const json_t *report =
        end_with((struct jvm){.arguments = "survivor", .flags = "-Xmx64m -XX:MaxDirectMemorySize=16m"});
    ck_assert_str_eq(json_text_at(report, "failures.0.area"), "direct");
    assert_ending(report, "exit", "memory", "heap ran out");
}
END_TEST

START_TEST(a_kill_far_from_any_limit_cannot_be_told_and_a_torn_trace_says_so_first)
{
    struct process *jvm = jvm_start(&(struct jvm){.main = "Endings", .arguments = "idle", .flags = "-Xmx32m"});
    process_wait_for(jvm, "ready");
    WAIT_UNTIL(file_size("run.trace") > 0 &&
               text_count(oomen("export --format jsonl run.trace")->out, "\"snapshot\"") > 5);
    process_kill(jvm, SIGKILL);
    assert_ending(oomen_json("report --json run.trace"), "killed", "unknown", "cannot be told");
    ck_assert_int_eq(oomen("report --fail-on warning run.trace")->status, 3);
    ck_assert_int_eq(oomen("report --fail-on failure run.trace")->status, 0);

    ck_assert_int_eq(truncate("run.trace", file_size("run.trace") - 3), 0);
    ck_assert_int_eq(strncmp(oomen("report run.trace")->out, "Verdict: the trace is torn", 26), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("endings");
    tcase_add_loop_test(test_case(suite, "on every JDK", "quick"), a_fault_in_native_code_is_a_crash_for_another_reason,
                        0, 2);
    TCase *rest = test_case(suite, "the rest", NULL);
    tcase_add_test(rest, a_crash_for_want_of_memory_blames_what_grew);
    tcase_add_test(rest, a_native_method_that_runs_out_of_address_space_is_a_failure);
    tcase_add_test(rest, the_exit_flag_is_explained_without_internals);
    tcase_add_test(rest, the_failure_that_ended_the_run_leads);
    tcase_add_test(rest, a_kill_far_from_any_limit_cannot_be_told_and_a_torn_trace_says_so_first);
    return suite;
}
