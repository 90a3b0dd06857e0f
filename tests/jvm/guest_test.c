/* The agent as a guest: wherever and beside whatever the JVM runs, it is not harmed. */
#include "tests/support/puppet.h"
#include "tests/support/records.h"
#include "tests/support/server.h"

#include <stdlib.h>
#include <unistd.h>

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

static const char *skewing(const char *field)
{
    return format("export JAVA_TOOL_OPTIONS=-agentpath:%s/libskew.so=%s", NATIVE_DIR, field);
}

/* With no sampler nothing is compared with JVMTI, and a hook is the first to meet a compiled frame. */
START_TEST(a_wrong_offset_that_a_hook_meets_first_turns_the_decoder_off)
{
    const char *field = jdk_version() < 25 ? "nmethod::_metadata_offset" : "CodeBlob::_mutable_data";
    struct process *jvm = puppet_start((struct jvm){.flags = "-Xmx64m -Xbatch -XX:TieredStopAtLevel=1",
                                                    .options = "file=run.trace,interval=off",
                                                    .prelude = skewing(field)});
    puppet_do(jvm, _i ? "overflow" : "threads");
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    ASSERT_HAS(json_shown(record_last("run.trace", "jvm")), "does not read this JVM's stack frames");
}
END_TEST

START_TEST(a_user_who_may_write_nowhere_gets_the_verdict_and_the_collectors_copy)
{
    const char *as_user = getuid() == 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups" : "";
    if (process_run(format("%s '%s' -version", as_user, jdk_tool("java")))->status != 0)
        test_skip("this JDK cannot be run as another user");
    process_must(format("cp '%s' . && cp -r '%s' classes && mkdir closed && chmod -R a+rX . && chmod 555 closed",
                        AGENT_PATH, jvm_compile(&(struct jvm){.main = "Puppet"})));
    const struct server server = server_start("127.0.0.1:0", "");
    struct process *jvm = process_start(
        format("cd closed && exec %s '%s' -agentpath:%s/liboomen.so=file=run.trace,collector=%s -Xmx64m -XX:+UseG1GC "
               "-XX:-UsePerfData -cp ../classes Puppet",
               as_user, jdk_tool("java"), getcwd(NULL, 0), server.address));
    process_wait_for(jvm, "run.trace: Permission denied");
    WAIT_UNTIL(trace_end_s(SERVER_TRACES) > 0);
    process_send(jvm, "oom");
    ck_assert_int_eq(process_finish(jvm)->status, 1);
    ASSERT_HAS(jvm->err, "[oomen] verdict:");
    ck_assert_int_eq(text_count(jvm->err, "cannot write"), 1);
    process_wait_for(server.process, "Puppet exited");
    ck_assert_str_eq(json_text_at(oomen_json("report --json " SERVER_TRACES), "verdict.area"), "heap");
}
END_TEST

START_TEST(a_second_copy_of_the_library_stands_aside)
{
    process_must("cp '" AGENT_PATH "' liboomen-2.so");
    struct process *jvm = puppet_start((struct jvm){.flags = "-Xmx64m -agentpath:$PWD/liboomen-2.so=file=2.trace"});
    process_send(jvm, "oom");
    ck_assert_int_eq(process_finish(jvm)->status, 1);
    ck_assert_int_eq(text_count(jvm->err, "[oomen] verdict:"), 1);
    ck_assert_int_eq(files_matching("*.trace"), 1);
}
END_TEST

static const char *signal_dispositions(bool no_agent)
{
    struct process *jvm = puppet_start((struct jvm){.options = "file=run.trace,audit=on", .no_agent = no_agent});
    puppet_do(jvm, "overflow");
    return process_must(format("grep -E '^Sig(Ign|Cgt)' /proc/%d/status", jvm->pid))->out;
}

START_TEST(it_handles_and_ignores_no_signal)
{
    const char *without_agent = signal_dispositions(true);
    ck_assert_str_eq(signal_dispositions(false), without_agent);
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

static bool trace_has(const char *text)
{
    size_t size_bytes;
    const char *trace = file_read("run.trace", &size_bytes);
    return memmem(trace, size_bytes, text, strlen(text)) != NULL;
}

START_TEST(no_argument_or_property_reaches_the_trace)
{
    struct process *jvm =
        puppet_start((struct jvm){.flags = "-Xmx32m -Dpassword=hunter2 '-XX:OnOutOfMemoryError=: hunter2'",
                                  .options = "file=run.trace,audit=on",
                                  .arguments = "hunter2",
                                  .prelude = "export SECRET=hunter2"});
    puppet_do(jvm, "keep 8 1000");
    WAIT_UNTIL(trace_has("Puppet.KEPT"));
    process_send(jvm, "oom");
    process_finish(jvm);
    ck_assert(!trace_has("hunter2"));
}
END_TEST

START_TEST(a_walk_that_would_not_fit_is_skipped_and_the_report_says_so)
{
    struct process *jvm = puppet_start((struct jvm){.options = "file=run.trace,limit=20m,audit=on"});
    WAIT_UNTIL(trace_has("would not fit"));
    process_finish(jvm);
    ASSERT_HAS(oomen("report run.trace")->out, "would not fit");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("guest");
    TCase *rest = test_case(suite, "manners", NULL);
    tcase_add_loop_test(rest, it_works_beside_other_tools, 0, 4);
    tcase_add_loop_test(rest, a_wrong_offset_that_a_hook_meets_first_turns_the_decoder_off, 0, 2);
    tcase_add_test(rest, a_user_who_may_write_nowhere_gets_the_verdict_and_the_collectors_copy);
    tcase_add_test(rest, a_second_copy_of_the_library_stands_aside);
    tcase_add_test(rest, it_handles_and_ignores_no_signal);
    tcase_add_test(rest, a_tool_that_inherits_the_options_leaves_no_file_and_says_nothing);
    tcase_add_test(rest, with_no_options_it_says_where_the_trace_goes);
    tcase_add_test(rest, a_wrong_option_gets_one_line_and_the_rest_hold);
    tcase_add_test(rest, no_argument_or_property_reaches_the_trace);
    tcase_add_test(rest, a_walk_that_would_not_fit_is_skipped_and_the_report_says_so);
    return suite;
}
