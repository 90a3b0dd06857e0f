/* The agent's stream, with its resolver thread, against a real collector that is absent, stalled, killed or crowded. */
#include "collector/recording.h"
#include "collector/server/agents.h"
#include "tests/support/pretender.h"
#include "tests/support/puppet.h"
#include "tests/support/server.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct pretender *start(const char *address, uint64_t run_id, const char *service, const char *token_file)
{
    dup2(open("log", O_WRONLY | O_CREAT | O_APPEND, 0600), STDERR_FILENO);
    return pretender_start(&(struct pretender_plan){
        .sinks = {NULL, address, token_file, .maxsize_bytes = 1 << 20}, .run_id = run_id, .service = service});
}

static void catch_up(struct pretender *pretender, const char *pattern)
{
    const double second = (double)pretender_run(pretender, 1);
    WAIT_UNTIL((pretender_drain(pretender), trace_end_s(pattern) == second));
}

static json_t *report(void)
{
    ck_assert_int_eq(files_matching(SERVER_TRACES), 1);
    return oomen_json("report --json " SERVER_TRACES);
}

START_TEST(the_collectors_copy_equals_the_agents_file)
{
    const struct server server = server_start(_i ? "localhost:0" : SERVER_SOCKET, "");
    struct pretender *pretender =
        pretender_start(&(struct pretender_plan){.sinks = {"own.trace", server.address, .maxsize_bytes = 1 << 20}});
    for (uint32_t sequence = 0; sequence < 30; sequence++) {
        pretender_run_to_segment(pretender, sequence);
        pretender_drain(pretender);
    }
    pretender_stop(pretender, true);
    process_wait_for(server.process, "Pretender exited (healthy)");
    process_must("cmp own.trace traces/Pretender/testhost-4711-20270102-120000-0000000000000000.trace");
    ck_assert_int_eq(process_kill(server.process, SIGTERM)->status, 0);
    ck_assert_int_eq(file_size("oomen.sock"), -1);
}
END_TEST

START_TEST(nothing_is_open_to_other_users)
{
    umask(0);
    catch_up(start(server_start(SERVER_SOCKET, "").address, 1, "a", NULL), SERVER_TRACES);
    ck_assert_str_eq(process_must("stat -c %a oomen.sock traces traces/* " SERVER_TRACES)->out, "600\n700\n700\n600\n");
}
END_TEST

START_TEST(a_socket_can_be_shared_with_one_group)
{
    server_start(SERVER_SOCKET, "--socket-group $(id -gn)");
    ck_assert_str_eq(process_must("stat -c %a oomen.sock")->out, "660\n");
}
END_TEST

START_TEST(an_absent_collector_is_said_once_and_the_gap_is_counted)
{
    struct pretender *pretender = start(SERVER_SOCKET, 1, "a", NULL);
    pretender_run_to_segment(pretender, 2);
    pretender_drain(pretender);
    server_start(SERVER_SOCKET, "");
    catch_up(pretender, SERVER_TRACES);
    ck_assert_double_eq(json_number_at(report(), "dropped"), 2);
    ck_assert_str_eq(json_text_at(report(), "ending"), "running");
    ck_assert_int_eq(text_count(file_read("log", NULL), "\n"), 1);
    ASSERT_HAS(file_read("log", NULL), "[oomen] cannot reach the collector at unix:oomen.sock");
}
END_TEST

START_TEST(a_stalled_collector_never_blocks_the_agent)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    struct pretender *pretender = start(SERVER_SOCKET, 1, "a", NULL);
    catch_up(pretender, SERVER_TRACES);
    kill(server.process->pid, SIGSTOP);
    pretender_run_to_segment(pretender, 100);
    kill(server.process->pid, SIGCONT);
    catch_up(pretender, SERVER_TRACES);
    ck_assert_double_gt(json_number_at(report(), "dropped"), 50);
    const char *text = oomen("report " SERVER_TRACES)->out;
    ASSERT_HAS(text, "gaps");
    ASSERT_LACKS(text, "damaged");
}
END_TEST

START_TEST(a_killed_collector_loses_nothing_that_it_wrote_and_carries_on)
{
    struct pretender *pretender = start(SERVER_SOCKET, 1, "a", NULL);
    uint64_t seed = 1;
    for (int round = 0; round < test_rounds(25, 200); round++) {
        const struct server server = server_start(SERVER_SOCKET, "");
        catch_up(pretender, SERVER_TRACES);
        const double written = trace_end_s(SERVER_TRACES);
        pretender_run(pretender, random_below(&seed, 200));
        process_kill(server.process, SIGKILL);
        ck_assert_double_ge(json_number_at(report(), "duration_s"), written);
        ck_assert_uint_eq(
            trace_reader_verify(recording_reader(recording_open(file_matching(SERVER_TRACES)))).damaged_segments, 0);
    }
}
END_TEST

START_TEST(a_restart_within_a_segment_leaves_no_gap)
{
    struct server server = server_start(SERVER_SOCKET, "");
    struct pretender *pretender = start(SERVER_SOCKET, 1, "a", NULL);
    catch_up(pretender, SERVER_TRACES);
    process_kill(server.process, _i ? SIGKILL : SIGTERM);
    pretender_run(pretender, 10);
    server = server_start(SERVER_SOCKET, "");
    catch_up(pretender, SERVER_TRACES);
    pretender_stop(pretender, false);
    process_wait_for(server.process, "a vanished");
    ck_assert_double_eq(json_number_at(report(), "dropped"), 0);
    ck_assert_str_eq(json_text_at(report(), "ending"), "killed");
    ck_assert_int_eq(text_count(oomen("export --format jsonl " SERVER_TRACES)->out, "connection_lost"), 1);
}
END_TEST

START_TEST(a_trace_deleted_under_the_collector_starts_again)
{
    struct pretender *pretender = start(server_start(SERVER_SOCKET, "").address, 1, "a", NULL);
    catch_up(pretender, SERVER_TRACES);
    process_must("rm -r traces/a");
    catch_up(pretender, SERVER_TRACES);
    ck_assert_str_eq(json_text_at(report(), "ending"), "running");
}
END_TEST

START_TEST(a_collector_with_a_full_disk_keeps_its_metrics_and_catches_up)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    ck_assert_int_eq(prlimit(server.process->pid, RLIMIT_FSIZE, &(struct rlimit){1000, RLIM_INFINITY}, NULL), 0);
    struct pretender *pretender = start(SERVER_SOCKET, 1, "a", NULL);
    WAIT_UNTIL((pretender_run(pretender, 1), server_metric(&server, "oomen_jvm_uptime_seconds", "") > 0));
    ck_assert_double_ge(server_metric(&server, "oomen_collector_write_failures_total", ""), 1);
    ASSERT_HAS(process_err(server.process), "cannot write a trace: File too large");

    ck_assert_int_eq(prlimit(server.process->pid, RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}, NULL),
                     0);
    WAIT_UNTIL((pretender_run(pretender, 1), sleep_ms(100), trace_end_s(SERVER_TRACES) > 0));
    catch_up(pretender, SERVER_TRACES);
    ASSERT_LACKS(oomen("report " SERVER_TRACES)->out, "damaged");
}
END_TEST

START_TEST(only_the_right_token_gets_in)
{
    file_write_text("token", "sésame\n");
    file_write_text("typed", _i == 0 ? "sésam" : "\ufeff sésame\r\n");
    server_start(SERVER_SOCKET, "--token-file token");
    struct pretender *pretender = start(SERVER_SOCKET, 1, "a", _i == 1 ? NULL : "typed");
    if (_i == 2) {
        catch_up(pretender, SERVER_TRACES);
        return;
    }
    pretender_drain(pretender);
    ASSERT_HAS(file_read("log", NULL), "the token in tokenfile= is missing or wrong");
    ck_assert_int_eq(files_matching("traces/*"), 0);
}
END_TEST

static void expect_hang_up(int fd)
{
    char byte;
    while (read(fd, &byte, 1) == 1)
        continue;
}

START_TEST(broken_and_silent_clients_do_not_disturb_the_others)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    struct pretender *pretender = start(SERVER_SOCKET, 1, "a", NULL);
    const int silent = server_connect(SERVER_SOCKET);

    uint8_t bytes[HELLO_MAX_BYTES + HEADER_BYTES + 8] = {0};
    const size_t hello_bytes = hello_encode(&(struct hello){.maxsize_bytes = 1 << 20}, bytes);
    header_encode(&(struct segment_header){.run_id = 2, .capacity_bytes = SEGMENT_MIN_BYTES}, bytes + hello_bytes + 1);
    const size_t size_bytes = hello_bytes + 1 + HEADER_BYTES + 3;
    memcpy(bytes + size_bytes - 3, (uint8_t[]){0xff, 0xff, 0x7f}, 3); /* a frame of 2 MB */
    for (size_t skipped = 0; skipped <= 1; skipped++) {
        const int fd = server_connect(SERVER_SOCKET);
        ck_assert_int_gt(write(fd, bytes + skipped, size_bytes - skipped), 0);
        expect_hang_up(fd);
        catch_up(pretender, SERVER_TRACES);
    }
    expect_hang_up(silent);
    ck_assert_double_eq(server_metric(&server, "oomen_collector_refused_total", ""), 3);
    ck_assert_double_eq(json_number_at(report(), "dropped"), 0);
}
END_TEST

START_TEST(agents_past_the_limit_are_told_so)
{
    server_start(SERVER_SOCKET, "--max-agents 1");
    catch_up(start(SERVER_SOCKET, 1, "a", NULL), SERVER_TRACES);
    pretender_drain(start(SERVER_SOCKET, 2, "b", NULL));
    ASSERT_HAS(file_read("log", NULL), "as many agents as it takes");
}
END_TEST

static void run_whole(const struct server *server, uint64_t id, const char *service, bool fails)
{
    struct pretender *pretender = start(SERVER_SOCKET, id, service, NULL);
    pretender_run(pretender, 50);
    if (fails)
        pretender_fail(pretender);
    pretender_stop(pretender, true);
    process_wait_for(server->process, format("%s exited", service));
}

START_TEST(the_budget_drops_healthy_runs_before_failed_ones)
{
    struct server server = server_start(SERVER_SOCKET, "");
    run_whole(&server, 1, "failed", true);
    for (uint64_t id = 2; id < 10; id++)
        run_whole(&server, id, format("healthy%lu", id), false);
    process_must("head -c 500000 /dev/zero >traces/failed/mine.trace");
    process_kill(server.process, SIGKILL);

    server = server_start(SERVER_SOCKET, "--budget 128k");
    WAIT_UNTIL(server_metric(&server, "oomen_collector_deleted_runs_total", "") > 0);
    const int kept = files_matching("traces/healthy*");
    ck_assert_int_gt(kept, 0);
    ck_assert_int_eq(text_count(process_err(server.process), "deleted traces/healthy"), 8 - kept);
    ck_assert_int_eq(files_matching("traces/failed/*.trace"), 2);
    ck_assert_double_le(server_metric(&server, "oomen_collector_disk_used_bytes", ""), 128 * 1024);
}
END_TEST

START_TEST(a_connected_run_is_thinned_to_fit_the_budget)
{
    struct pretender *pretender = start(server_start(SERVER_SOCKET, "--budget 640k").address, 1, "a", NULL);
    for (uint32_t sequence = 0; sequence < 20; sequence++) {
        pretender_run_to_segment(pretender, sequence);
        catch_up(pretender, SERVER_TRACES);
    }
    ck_assert_int_le(file_size(file_matching(SERVER_TRACES)), 320 * 1024);
    ck_assert_double_eq(json_number_at(report(), "dropped"), 0);
}
END_TEST

START_TEST(a_second_collector_harms_neither_the_directory_nor_the_socket)
{
    server_start(SERVER_SOCKET, "");
    ASSERT_HAS(oomen("collect --listen unix:other.sock --dir traces")->err, "another collector is using traces");
    ASSERT_HAS(oomen("collect --listen " SERVER_SOCKET " --dir other")->err, "Address already in use");
    catch_up(start(SERVER_SOCKET, 1, "a", NULL), SERVER_TRACES);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("collect");
    TCase *tests = test_case(suite, "collect", NULL);
    tcase_add_loop_test(tests, the_collectors_copy_equals_the_agents_file, 0, 2);
    tcase_add_test(tests, nothing_is_open_to_other_users);
    tcase_add_test(tests, a_socket_can_be_shared_with_one_group);
    tcase_add_test(tests, an_absent_collector_is_said_once_and_the_gap_is_counted);
    tcase_add_test(tests, a_stalled_collector_never_blocks_the_agent);
    tcase_add_test(tests, a_killed_collector_loses_nothing_that_it_wrote_and_carries_on);
    tcase_add_loop_test(tests, a_restart_within_a_segment_leaves_no_gap, 0, 2);
    tcase_add_test(tests, a_trace_deleted_under_the_collector_starts_again);
    tcase_add_test(tests, a_collector_with_a_full_disk_keeps_its_metrics_and_catches_up);
    tcase_add_loop_test(tests, only_the_right_token_gets_in, 0, 3);
    tcase_add_test(tests, broken_and_silent_clients_do_not_disturb_the_others);
    tcase_add_test(tests, agents_past_the_limit_are_told_so);
    tcase_add_test(tests, the_budget_drops_healthy_runs_before_failed_ones);
    tcase_add_test(tests, a_connected_run_is_thinned_to_fit_the_budget);
    tcase_add_test(tests, a_second_collector_harms_neither_the_directory_nor_the_socket);
    return suite;
}
