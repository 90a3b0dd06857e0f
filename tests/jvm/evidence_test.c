/* The evidence of real JVMs survives kills, suspension, a full disk, children and a failing collector. */
#include "collector/recording.h"
#include "tests/support/puppet.h"
#include "tests/support/server.h"

#include <unistd.h>

static void wait_for_more(const char *pattern)
{
    const double before_s = trace_end_s(pattern);
    WAIT_UNTIL(trace_end_s(pattern) > before_s);
}

START_TEST(the_collectors_copy_of_a_killed_jvm_names_the_leak)
{
    const struct server server = server_start("127.0.0.1:0", "");
    struct process *jvm = puppet_start((struct jvm){.options = format("collector=%s", server.address)});
    process_send(jvm, "keep 54 6");
    process_wait_for(jvm, "[oomen] warning:");
    wait_for_more(SERVER_TRACES);
    process_kill(jvm, SIGKILL);
    process_wait_for(server.process, "Puppet vanished");
    puppet_expect_leak(SERVER_TRACES);
    ck_assert_str_eq(json_text_at(oomen_json("report --json " SERVER_TRACES), "ending"), "killed");
    ck_assert_int_eq(files_matching("*.trace"), 0);
}
END_TEST

/* How much of the last second a kill costs is a matter of timing: tests/bench/kills_bench.c measures that. */
START_TEST(a_jvm_killed_while_thinning_leaves_all_that_it_had_written)
{
    uint64_t seed = (uint64_t)_i;
    struct process *jvm = puppet_start_busy("file=run.trace");
    WAIT_UNTIL(trace_is_thinned("run.trace"));
    sleep_ms((unsigned)random_below(&seed, 1000));
    const double written_s = trace_end_s("run.trace");
    process_kill(jvm, SIGKILL);
    ck_assert_double_ge(trace_end_s("run.trace"), written_s);
    ck_assert_str_eq(json_text_at(oomen_json("report --json run.trace"), "ending"), "killed");
    ck_assert_uint_eq(recording_health(recording_open("run.trace"))->dropped, 0);
    ck_assert_int_le(file_size("run.trace"), 128 * 1024);
}
END_TEST

START_TEST(the_jvm_outlasts_a_collector_that_is_absent_stopped_and_killed)
{
    struct process *jvm = puppet_start_busy("file=run.trace,collector=" SERVER_SOCKET);
    struct server server = server_start(SERVER_SOCKET, "");
    wait_for_more(SERVER_TRACES);
    kill(server.process->pid, SIGSTOP);
    puppet_do(jvm, "keep 4 8");
    wait_for_more("run.trace");
    process_kill(server.process, SIGKILL);
    server = server_start(SERVER_SOCKET, "");
    wait_for_more(SERVER_TRACES);
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    process_wait_for(server.process, "Puppet exited");
    ck_assert_int_eq(files_matching(SERVER_TRACES), 1);
    ck_assert_double_eq(trace_end_s(SERVER_TRACES), trace_end_s("run.trace"));
    ck_assert_int_eq(text_count(jvm->err, "the collector at"), 1);
}
END_TEST

START_TEST(a_full_disk_or_a_wrong_path_gets_one_line_and_the_jvm_runs_on)
{
    struct process *jvm =
        puppet_start(_i ? (struct jvm){.options = "file=nowhere/run.trace"}
                        : (struct jvm){.prelude = "ulimit -f 8", .flags = "-Xmx64m -XX:+PerfDisableSharedMem"});
    puppet_do(jvm, "churn");
    process_wait_for(jvm, "[oomen] cannot write the trace");
    puppet_do(jvm, "keep 8 8");
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    ck_assert_int_eq(text_count(jvm->err, "cannot write"), 1);
    if (!_i)
        ASSERT_HAS(oomen("report run.trace")->out, "Puppet");
}
END_TEST

START_TEST(recording_goes_on_after_a_suspension_and_a_deletion)
{
    struct process *jvm = puppet_start((struct jvm){0});
    wait_for_more("run.trace");
    kill(jvm->pid, SIGSTOP);
    sleep_ms(2000);
    ck_assert_int_eq(unlink("run.trace"), 0);
    kill(jvm->pid, SIGCONT);
    WAIT_UNTIL(trace_end_s("run.trace") > 2);
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    ASSERT_HAS(jvm->err, "deleted or emptied");
    ck_assert_str_eq(json_text_at(oomen_json("report --json run.trace"), "verdict.pattern"), "healthy");
}
END_TEST

START_TEST(recording_goes_on_when_the_time_of_day_jumps)
{
    struct process *jvm = puppet_start((struct jvm){.prelude = "export LD_PRELOAD=" NATIVE_DIR "/libclock_jump.so"});
    const char *const jumps_s[] = {"86400", "-86400"};
    for (int i = 0; i < COUNT_OF(jumps_s); i++) {
        process_must(format("ln -sfn -- %s clock-jump", jumps_s[i]));
        const double before_s = trace_end_s("run.trace");
        WAIT_UNTIL(trace_end_s("run.trace") > before_s + 2);
    }
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    ck_assert_double_le(trace_end_s("run.trace"), jvm->seconds + 1);
}
END_TEST

START_TEST(a_child_and_a_successor_leave_the_trace_alone)
{
    struct process *first = puppet_start((struct jvm){0});
    wait_for_more("run.trace");
    struct process *child = puppet_start((struct jvm){0});
    wait_for_more(format("run-%d.trace", child->pid));
    process_kill(first, SIGKILL);
    struct process *successor = process_finish(puppet_start((struct jvm){0}));
    ck_assert_double_eq(json_number_at(oomen_json("report --json run.trace.0"), "jvm.pid"), first->pid);
    ck_assert_double_eq(json_number_at(oomen_json("report --json run.trace"), "jvm.pid"), successor->pid);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("evidence");
    tcase_add_test(test_case(suite, "main job", "quick"), the_collectors_copy_of_a_killed_jvm_names_the_leak);
    TCase *tests = test_case(suite, "survival", NULL);
    tcase_add_loop_test(tests, a_jvm_killed_while_thinning_leaves_all_that_it_had_written, 0, test_rounds(2, 100));
    tcase_add_test(tests, the_jvm_outlasts_a_collector_that_is_absent_stopped_and_killed);
    tcase_add_loop_test(tests, a_full_disk_or_a_wrong_path_gets_one_line_and_the_jvm_runs_on, 0, 2);
    tcase_add_test(tests, recording_goes_on_after_a_suspension_and_a_deletion);
    tcase_add_test(tests, recording_goes_on_when_the_time_of_day_jumps);
    tcase_add_test(tests, a_child_and_a_successor_leave_the_trace_alone);
    return suite;
}
