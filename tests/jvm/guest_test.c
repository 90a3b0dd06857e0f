/* The agent as a guest: whatever the JVM does and wherever it runs, it is not harmed. */
#include "tests/support/puppet.h"
#include "tests/support/records.h"

#include <stdlib.h>
#include <unistd.h>

enum { OWN_STATUS = 7 };

static struct jvm torture(const char *flags, int idle_threads)
{
    return (struct jvm){.main = "Torture",
                        .arguments = format("%d %d", idle_threads, OWN_STATUS),
                        .flags =
                            format("-Xms16m -Xmx160m -XX:MaxMetaspaceSize=96m -XX:MaxDirectMemorySize=16m %s", flags),
                        .options = "file=run.trace,interval=32k,limit=2g"};
}

/* Torture is its own Java agent, so that it can redefine itself. */
static const char *java_agent_flag(void)
{
    file_write_text("manifest", "Premain-Class: Torture\nCan-Redefine-Classes: true\n");
    process_must(format("'%s' -J-XX:TieredStopAtLevel=1 cfm agent.jar manifest", jdk_tool("jar")));
    return "-javaagent:agent.jar";
}

static void expect_unharmed(struct process *jvm)
{
    process_finish(jvm);
    const char *crash = file_matching("hs_err_pid*.log");
    ck_assert_msg(!crash, "%.3000s", file_read(crash, NULL));
    ck_assert_msg(jvm->status == OWN_STATUS, "status %d: %.2000s%.1000s", jvm->status, jvm->err, jvm->out);
    /* The referee would have said so if our stacks had differed from JVMTI's. */
    ASSERT_LACKS(json_shown(record_last("run.trace", "jvm")), "does not read");
    ck_assert_str_eq(json_text_at(oomen_json("report --json run.trace"), "ending"), "exit");
}

START_TEST(walks_and_samples_in_a_storm_leave_the_jvm_unharmed)
{
    const struct jvm config = torture(format("%s %s", jdk_gc_flags(_i), java_agent_flag()), 20);
    struct process *jvm = jvm_start(&config);
    process_wait_for(jvm, "ready");
    int answers = 0;
    const int rounds = test_rounds(8, 250);
    for (int round = 0; round < rounds || (answers == 0 && _i != GC_Z && round < 100); round++) {
        answers += oomen(format("inspect %d --json", (int)jvm->pid))->status == 0;
        sleep_ms(_i == GC_Z ? 200 : 50);
    }
    expect_unharmed(jvm);
    ck_assert_int_eq(answers > 0, _i != GC_Z);
}
END_TEST

START_TEST(two_thousand_threads_are_recorded)
{
    const struct jvm config = torture("", 2000);
    struct process *jvm = jvm_start(&config);
    process_wait_for(jvm, "ready");
    expect_unharmed(jvm);
    const json_t *threads = record_last("run.trace", "threads");
    ck_assert_double_gt((double)json_array_size(json_at(threads, "threads")) + json_number_at(threads, "omitted"),
                        2000);
}
END_TEST

START_TEST(an_exit_in_the_middle_of_a_storm_keeps_its_status)
{
    uint64_t seed = (uint64_t)_i;
    const struct jvm config = torture(jdk_gc_flags(jdk_has_gc(_i % GC_COUNT) ? _i % GC_COUNT : GC_G1), 0);
    struct process *jvm = jvm_start(&config);
    process_wait_for(jvm, "ready");
    sleep_ms((unsigned)random_below(&seed, 400));
    expect_unharmed(jvm);
}
END_TEST

START_TEST(jni_checking_finds_nothing_to_say)
{
    const struct jvm config = torture("-Xcheck:jni -XX:+UseG1GC", 100);
    struct process *jvm = jvm_start(&config);
    process_wait_for(jvm, "oversized");
    oomen(format("inspect %d", (int)jvm->pid));
    expect_unharmed(jvm);
    /* JDK 8's launcher draws a warning by itself for each argument. */
    ck_assert_int_eq(text_count(format("%s%s", jvm->out, jvm->err), "WARNING in native"), jdk_version() < 11 ? 2 : 0);
    ASSERT_LACKS(format("%s%s", jvm->out, jvm->err), "JNI local refs");
    ASSERT_LACKS(format("%s%s", jvm->out, jvm->err), "handler");
}
END_TEST

START_TEST(it_works_beside_other_tools)
{
    const char *profiler = getenv("OOMEN_ASYNC_PROFILER");
    const char *const others[] = {"-XX:StartFlightRecording=settings=profile",
                                  "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0",
                                  "-agentpath:" AGENT_PATH "=file=second.trace",
                                  format("-agentpath:%s=start,alloc,nativemem=64k,file=profile.jfr", profiler)};
    if (_i == 3 && !profiler)
        test_skip("OOMEN_ASYNC_PROFILER does not name async-profiler's library");
    jdk_require(11, "flight recorder or allocation sampler");
    struct process *jvm =
        puppet_start((struct jvm){.flags = format("-Xmx64m -XX:+ExitOnOutOfMemoryError %s", others[_i])});
    process_send(jvm, "oom");
    ck_assert_int_eq(process_finish(jvm)->status, 3);
    puppet_expect_leak("run.trace");
    ck_assert_int_eq(files_matching("*.trace"), 1);
}
END_TEST

START_TEST(a_wrong_offset_turns_a_feature_off_and_the_jvm_lives)
{
    static const struct {
        const char *field, *part;
    } lies[] = {{"Klass::_name", "class metadata"},
                {"JavaThread::_stack_base", "class metadata"},
                {"CollectedHeap::_reserved", "heap spaces"},
                {"Klass::_java_mirror", "objects"},
                {"InstanceKlass::_itable_len", "objects"},
                {"CodeHeap::_segmap", "code cache"},
                {"nmethod::_scopes_pcs_offset", "stack frames"}};
    jdk_require(11, "allocation sampler to check the frames against");
    const char *prelude = format("export JAVA_TOOL_OPTIONS=-agentpath:%s/libskew.so=%s", NATIVE_DIR, lies[_i].field);
    struct process *jvm = puppet_start((struct jvm){.flags = "-Xmx64m -Xbatch -XX:+UseG1GC", .prelude = prelude});
    puppet_do(jvm, "keep 20 100");
    process_send(jvm, "oom");
    ck_assert_int_eq(process_finish(jvm)->status, 1);
    ASSERT_HAS(json_shown(record_last("run.trace", "jvm")), format("does not read this JVM's %s", lies[_i].part));
    ASSERT_HAS(json_shown(json_at(oomen_json("report --json run.trace"), "verdict.suspects.0")), "Puppet.leak");
}
END_TEST

START_TEST(a_tool_that_inherits_the_options_leaves_no_file_and_says_nothing)
{
    const struct process *tool =
        process_must(format("JAVA_TOOL_OPTIONS=-agentpath:%s '%s' -version", AGENT_PATH, jdk_tool("java")));
    if (tool->seconds >= 1)
        test_skip("this machine is too busy for java -version to end within a second");
    ck_assert_int_eq(files_matching("*.trace"), 0);
    ck_assert_int_eq(text_count(tool->err, "[oomen]"), jdk_version() < 11);
}
END_TEST

START_TEST(with_no_options_it_says_where_the_trace_goes)
{
    struct process *jvm = puppet_start((struct jvm){.options = ""});
    process_wait_for(jvm, "[oomen] recording to /");
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    ck_assert_int_eq(files_matching(format("oomen-%d-*.trace", (int)jvm->pid)), 1);
}
END_TEST

START_TEST(a_wrong_option_gets_one_line_and_the_rest_hold)
{
    struct process *jvm =
        puppet_start((struct jvm){.options = " File = run.trace , maxsize=lots,SERVICE=caisse d épargne"});
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    ck_assert_int_eq(text_count(jvm->err, "[oomen] wrong option maxsize=lots: it takes a size"), 1);
    ck_assert_str_eq(json_text_at(oomen_json("report --json run.trace"), "jvm.service"), "caisse d épargne");
}
END_TEST

START_TEST(no_argument_or_property_reaches_the_trace)
{
    struct process *jvm =
        puppet_start((struct jvm){.flags = "-Xmx32m -Dpassword=hunter2 '-XX:OnOutOfMemoryError=: hunter2'",
                                  .arguments = "hunter2",
                                  .prelude = "export SECRET=hunter2"});
    process_send(jvm, "oom");
    process_finish(jvm);
    size_t size_bytes;
    const char *trace = file_read("run.trace", &size_bytes);
    ck_assert_ptr_nonnull(memmem(trace, size_bytes, "Puppet.KEPT", strlen("Puppet.KEPT")));
    ck_assert_ptr_null(memmem(trace, size_bytes, "hunter2", strlen("hunter2")));
}
END_TEST

START_TEST(a_walk_that_would_not_fit_is_skipped_and_the_report_says_so)
{
    struct process *jvm = puppet_start((struct jvm){.options = "file=run.trace,limit=40m"});
    process_send(jvm, "oom");
    process_finish(jvm);
    ASSERT_HAS(oomen("report run.trace")->out, "would not fit");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("guest");
    TCase *quick = test_case(suite, "on every JDK", "quick");
    tcase_add_loop_test(quick, walks_and_samples_in_a_storm_leave_the_jvm_unharmed, 0, GC_COUNT);
    tcase_add_test(quick, jni_checking_finds_nothing_to_say);
    TCase *rest = test_case(suite, "the rest", NULL);
    tcase_add_test(rest, two_thousand_threads_are_recorded);
    tcase_add_loop_test(rest, an_exit_in_the_middle_of_a_storm_keeps_its_status, 0, test_rounds(5, 1000));
    tcase_add_loop_test(rest, it_works_beside_other_tools, 0, 4);
    tcase_add_loop_test(rest, a_wrong_offset_turns_a_feature_off_and_the_jvm_lives, 0, 7);
    tcase_add_test(rest, a_tool_that_inherits_the_options_leaves_no_file_and_says_nothing);
    tcase_add_test(rest, with_no_options_it_says_where_the_trace_goes);
    tcase_add_test(rest, a_wrong_option_gets_one_line_and_the_rest_hold);
    tcase_add_test(rest, no_argument_or_property_reaches_the_trace);
    tcase_add_test(rest, a_walk_that_would_not_fit_is_skipped_and_the_report_says_so);
    return suite;
}
