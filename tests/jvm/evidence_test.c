/* The evidence of real JVMs survives kills, suspension, a full disk, children and a failing collector. */
#include "collector/recording.h"
#include "tests/support/records.h"
#include "tests/support/server.h"
#include "tests/support/thinning.h"

#include <sys/wait.h>
#include <unistd.h>

enum {
    FULL_DISK_BYTES = 16384, /* half of a segment. The JVM's output is under the same limit */
    SUSPENSION_MS = 4500,    /* longer than the recorder's longest sleep and the 3 s that it puts down to load */
};

static void wait_for_more(const char *pattern)
{
    const double before_s = trace_end_s(pattern);
    WAIT_UNTIL(trace_end_s(pattern) > before_s);
}

static uint32_t segments_begun(const char *pattern)
{
    struct recording *recording = trace_open_matching(pattern);
    if (!recording)
        return 0;
    const struct trace_reader *reader = recording_reader(recording);
    const uint32_t count = trace_reader_segment(reader, trace_reader_count(reader) - 1)->header.sequence + 1;
    recording_close(recording);
    return count;
}

static void wait_for_segments(struct process *jvm, const char *pattern, uint32_t more)
{
    uint32_t before;
    WAIT_UNTIL((before = segments_begun(pattern)) > 0);
    WAIT_UNTIL((puppet_spin(jvm), segments_begun(pattern) >= before + more));
}

/* A walker that was just starting holds the trace's lock for a moment longer than the JVM. */
static void kill_recording(struct process *jvm)
{
    process_kill(jvm, SIGKILL);
    WAIT_UNTIL(strcmp(json_text_at(oomen_json("report --json run.trace"), "ending"), "killed") == 0);
}

static void expect_loss(const char *pattern, const char *shown)
{
    const json_t *report = oomen_json(format("report --json %s", pattern));
    ck_assert_double_gt(json_number_at(report, "dropped"), 0);
    ck_assert_str_eq(json_text_at(report, "ending"), "exit");
    ASSERT_HAS(oomen(format("report %s", pattern))->out, shown);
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
    thinning_set_trap((2 + 7 * _i) % THINNING_WRITES);
    struct process *jvm = puppet_start_busy("file=run.trace");
    thinning_stop_trapping();
    thinning_await_trap(jvm);
    kill_recording(jvm);
    ck_assert_uint_ge(segments_begun("run.trace"), 4);
    ck_assert_uint_eq(recording_health(recording_open("run.trace"))->dropped, 0);
    ck_assert_int_le(file_size("run.trace"), 128 * 1024);
}
END_TEST

START_TEST(the_jvm_outlasts_a_collector_that_is_absent_stalled_and_killed)
{
    struct process *jvm = puppet_start_busy("file=run.trace,collector=" SERVER_SOCKET);
    struct server server = server_start(SERVER_SOCKET, "");
    wait_for_more(SERVER_TRACES);
    kill(server.process->pid, SIGSTOP);
    wait_for_segments(jvm, "run.trace", 3);
    process_kill(server.process, SIGKILL);
    server = server_start(SERVER_SOCKET, "");
    wait_for_more(SERVER_TRACES);
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    process_wait_for(server.process, "Puppet exited");
    ck_assert_int_eq(files_matching(SERVER_TRACES), 1);
    ck_assert_double_eq(trace_end_s(SERVER_TRACES), trace_end_s("run.trace"));
    ck_assert_int_eq(text_count(jvm->err, "the collector at"), 1);
    expect_loss(SERVER_TRACES, "The trace has gaps");
}
END_TEST

/* The collector's copy shows how far the JVM has come while its file cannot. */
START_TEST(a_full_disk_gets_one_line_and_its_loss_is_shown)
{
    server_start(SERVER_SOCKET, "");
    struct process *jvm = puppet_start_busy("file=run.trace,collector=" SERVER_SOCKET);
    wait_for_more("run.trace");
    struct rlimit usual;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    ck_assert_int_eq(prlimit(jvm->pid, RLIMIT_FSIZE, &(struct rlimit){FULL_DISK_BYTES, usual.rlim_max}, NULL), 0);
    wait_for_segments(jvm, SERVER_TRACES, 3);
    process_wait_for(jvm, "[oomen] cannot write the trace");
    ck_assert_int_eq(prlimit(jvm->pid, RLIMIT_FSIZE, &usual, NULL), 0);
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    ck_assert_int_eq(text_count(jvm->err, "cannot write"), 1);
    expect_loss("run.trace", "The trace has gaps");
}
END_TEST

START_TEST(a_deleted_trace_starts_again_and_its_loss_is_shown)
{
    struct process *jvm = puppet_start_busy("file=run.trace");
    wait_for_segments(jvm, "run.trace", 1);
    ck_assert_int_eq(unlink("run.trace"), 0);
    process_wait_for(jvm, "deleted or emptied");
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    expect_loss("run.trace", "The trace has gaps");
}
END_TEST

/* The samples fill the queue meanwhile, and must leave room for the failure. */
START_TEST(a_disk_that_hangs_holds_up_no_thread_and_costs_no_failure)
{
    struct process *jvm = puppet_start((struct jvm){.options = "file=run.trace,interval=1k",
                                                    .prelude = "export LD_PRELOAD=" NATIVE_DIR "/libhung_disk.so"});
    file_write_text("hang", "");
    WAIT_UNTIL(file_size("hanging") == 0);
    puppet_do(jvm, "spin 50");
    puppet_do(jvm, "overflow");
    if (_i)
        ck_assert_int_eq(process_finish(jvm)->status, 0);
    ck_assert_int_eq(unlink("hang"), 0);
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    if (_i)
        return;
    ASSERT_HAS(json_shown(json_at(oomen_json("report --json run.trace"), "verdict.suspects")), "Puppet.recurse");
    if (jdk_version() >= 11)
        expect_loss("run.trace", "were dropped");
}
END_TEST

START_TEST(a_suspension_is_shown_and_is_no_failure)
{
    struct process *jvm = puppet_start((struct jvm){0});
    puppet_do(jvm, "churn");
    wait_for_more("run.trace");
    kill(jvm->pid, SIGSTOP);
    ck_assert_int_eq(waitpid(jvm->pid, NULL, WUNTRACED), jvm->pid);
    sleep_ms(SUSPENSION_MS);
    kill(jvm->pid, SIGCONT);
    wait_for_more("run.trace");
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    expect_loss("run.trace", "Recording stood still");
    ck_assert_uint_eq(json_array_size(json_at(oomen_json("report --json run.trace"), "failures")), 0);
    ASSERT_LACKS(jvm->err, "[oomen] warning:");
}
END_TEST

START_TEST(recording_goes_on_when_the_time_of_day_jumps)
{
    struct process *jvm = puppet_start((struct jvm){.prelude = "export LD_PRELOAD=" NATIVE_DIR "/libclock_jump.so"});
    const char *const jumps_s[] = {"86400", "-86400"};
    for (int i = 0; i < COUNT_OF(jumps_s); i++) {
        process_must(format("ln -sfn -- %s clock-jump", jumps_s[i]));
        const double before_s = trace_end_s("run.trace");
        WAIT_UNTIL(trace_end_s("run.trace") > before_s + 1);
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
    kill_recording(first);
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
    tcase_add_loop_test(tests, a_jvm_killed_while_thinning_leaves_all_that_it_had_written, 0,
                        test_rounds(2, THINNING_WRITES));
    tcase_add_test(tests, the_jvm_outlasts_a_collector_that_is_absent_stalled_and_killed);
    tcase_add_test(tests, a_full_disk_gets_one_line_and_its_loss_is_shown);
    tcase_add_test(tests, a_deleted_trace_starts_again_and_its_loss_is_shown);
    tcase_add_loop_test(tests, a_disk_that_hangs_holds_up_no_thread_and_costs_no_failure, 0, 2);
    tcase_add_test(tests, a_suspension_is_shown_and_is_no_failure);
    tcase_add_test(tests, recording_goes_on_when_the_time_of_day_jumps);
    tcase_add_test(tests, a_child_and_a_successor_leave_the_trace_alone);
    return suite;
}
