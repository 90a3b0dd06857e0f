/* The collector's HTTP side, and `oomen top` as its client. */
#include "collector/server/listener.h"
#include "tests/support/pretender.h"
#include "tests/support/records.h"
#include "tests/support/server.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static struct pretender *connect_jvm(const struct server *server, uint64_t id, const char *service,
                                     uint64_t leak_mb_per_s)
{
    struct pretender *pretender = pretender_start(&(struct pretender_plan){
        .sinks.collector = server->address, .run_id = id, .service = service, .leak_bytes_per_s = leak_mb_per_s << 20});
    pretender_run(pretender, 80);
    pretender_drain(pretender);
    WAIT_UNTIL(server_metric(server, "oomen_jvm_uptime_seconds", format("run=\"%016lx\"", id)) == 80);
    return pretender;
}

START_TEST(metrics_follow_a_jvm_from_its_leak_to_its_death)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    connect_jvm(&server, 1, "calm", 0);
    struct pretender *leaky = connect_jvm(&server, 2, "leaky", 10);
    ck_assert_double_eq(server_metric(&server, "oomen_memory_used_bytes{service=\"leaky\"", "heap"),
                        PRETENDER_HEAP_BASE_BYTES + 800 * MB);
    ck_assert_double_eq(server_metric(&server, "oomen_memory_limit_bytes", "heap"), PRETENDER_HEAP_LIMIT_BYTES);
    ck_assert(isnan(server_metric(&server, "oomen_memory_limit_bytes", "metaspace")));
    ck_assert_double_eq(server_metric(&server, "oomen_alert_level{service=\"leaky\"", "heap"), 2);
    ck_assert_double_eq(server_metric(&server, "oomen_alert_level{service=\"calm\"", "heap"), 0);
    ck_assert_double_eq_tol(server_metric(&server, "oomen_time_left_seconds", "leaky"), 16, 8);

    pretender_fail(leaky);
    pretender_stop(leaky, false);
    process_wait_for(server.process, "leaky vanished");
    ck_assert_double_eq(server_metric(&server, "oomen_failures_total{service=\"leaky\"", "heap"), 1);
    ck_assert_double_eq(server_metric(&server, "oomen_jvm_killed", "leaky"), 1);
    ck_assert(isnan(server_metric(&server, "oomen_memory_used_bytes", "leaky")));
    ck_assert_double_eq(server_metric(&server, "oomen_collector_agents", ""), 1);
}
END_TEST

START_TEST(jvms_are_listed_worst_first_with_their_reports_live_or_dead)
{
    struct server server = server_start(SERVER_SOCKET, "");
    struct pretender *failed = connect_jvm(&server, 1, "failed", 10);
    pretender_fail(failed);
    pretender_stop(failed, true);
    process_wait_for(server.process, "failed exited");
    process_kill(server.process, SIGKILL);

    server = server_start(SERVER_SOCKET, "");
    connect_jvm(&server, 2, "calm", 0);
    connect_jvm(&server, 3, "leaky", 10);
    const json_t *list;
    WAIT_UNTIL(json_array_size(list = server_get_json(&server, "/jvms.json")) == 3);
    const char *const expected[][3] = {{"leaky", "warning", "running"},
                                       {"failed", "failed", "exit"},
                                       {"calm", "healthy or, on a slow machine, silent", "running"}};
    for (int i = 0; i < COUNT_OF(expected); i++) {
        const json_t *entry = json_array_get(list, (size_t)i);
        ck_assert_str_eq(json_text_at(entry, "service"), expected[i][0]);
        ASSERT_HAS(expected[i][1], json_text_at(entry, "state"));
        const char *path = format("/jvm/%s", json_text_at(entry, "id"));
        ck_assert_str_eq(json_text_at(server_get_json(&server, format("%s/report.json", path)), "ending"),
                         expected[i][2]);
        ASSERT_HAS(server_get(&server, format("%s/report.txt", path), ""), expected[i][0]);
        ASSERT_HAS(server_get(&server, path, "-i"), "\r\n\r\n<!doctype html>");
        ASSERT_HAS(server_get(&server, "/", ""), path + 1);
    }
    server_get(&server, "/jvm/1/whole.trace", "-o copy.trace");
    process_must("cmp copy.trace traces/failed/*.trace");
    ASSERT_HAS(oomen(format("top %s", server.url))->out, "leaky  pid 4711");
    ASSERT_HAS(oomen(format("top %s", server.url + strlen("http://")))->out, "leaky  pid 4711");
    ASSERT_HAS(oomen(format("top %s/jvm/0000000000000002", server.url))->out, "calm  pid 4711");
    ASSERT_HAS(server_get(&server, "/jvm/4", ""), "status 404");
    ASSERT_HAS(server_get(&server, "/jvm/../../etc/passwd", ""), "status 404");
}
END_TEST

static const char *state_of(const struct server *server, const char *service)
{
    const json_t *entry = json_find(server_get_json(server, "/jvms.json"), format("\"service\":\"%s\"", service));
    return entry ? json_text_at(entry, "state") : "unlisted";
}

#define AWAIT_STATE(server, service, state) WAIT_UNTIL(strcmp(state_of(server, service), state) == 0)

START_TEST(a_kill_during_a_warning_is_a_kill)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    pretender_stop(connect_jvm(&server, 1, "leaky", 10), false);
    AWAIT_STATE(&server, "leaky", "killed");
    const json_t *list = server_get_json(&server, "/jvms.json");
    ck_assert(json_is_null(json_at(list, "0.seconds_left")));
    ASSERT_HAS(json_text_at(list, "0.verdict"), "killed");
}
END_TEST

START_TEST(a_restarted_collector_calls_no_jvm_killed)
{
    struct server server = server_start(SERVER_SOCKET, "");
    connect_jvm(&server, 1, "calm", 0);
    process_kill(server.process, _i ? SIGKILL : SIGTERM);
    server = server_start(SERVER_SOCKET, "");
    AWAIT_STATE(&server, "calm", "disconnected");
    ck_assert_double_eq(server_metric(&server, "oomen_jvm_killed", "calm"), 0);
    ASSERT_LACKS(server_get(&server, "/jvm/1/report.txt", ""), "killed");
}
END_TEST

START_TEST(silence_and_a_wrong_token_are_said)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    struct pretender *stopped = connect_jvm(&server, 1, "stopped", 0);
    AWAIT_STATE(&server, "stopped", "silent");
    ASSERT_HAS(server_get(&server, "/", ""), "Nothing has been heard for ");
    ck_assert_double_ge(server_metric(&server, "oomen_jvm_silent_seconds", "stopped"), 5);
    WAIT_UNTIL((pretender_run(stopped, 1), strcmp(state_of(&server, "stopped"), "healthy") == 0));
    process_kill(server.process, SIGTERM);

    process_must("rm -r traces; echo secret >token");
    const struct server guarded = server_start(SERVER_SOCKET, "--token-file token");
    WAIT_UNTIL(
        (pretender_run(stopped, 1), strstr(server_get(&guarded, "/", "-u :secret"), "its token is missing or wrong")));
    ASSERT_LACKS(server_get(&guarded, "/", "-u :secret"), "No JVM has connected");
}
END_TEST

START_TEST(a_trace_that_is_damaged_or_moved_out_is_noticed)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    pretender_stop(connect_jvm(&server, 1, "ended", 0), true);
    struct pretender *live = connect_jvm(&server, 2, "live", 0);
    process_wait_for(server.process, "ended exited");
    WAIT_UNTIL((process_must("printf spoilt | dd of=\"$(echo traces/ended/*)\" bs=1 seek=2000 conv=notrunc"),
                !strcmp(state_of(&server, "ended"), "damaged")));
    process_must("mv traces/ended/* traces/live/* .");
    ASSERT_HAS(server_get(&server, "/jvm/1", ""), "status 404");
    ck_assert_str_eq(state_of(&server, "ended"), "unlisted");
    WAIT_UNTIL((pretender_run(live, 1), strstr(server_get(&server, "/jvm/2/report.txt", ""), "status 200")));
}
END_TEST

START_TEST(a_fresh_kill_is_listed_past_a_thousand_old_failures)
{
    struct pretender *old = pretender_start(&(struct pretender_plan){.sinks = {"old.trace"}});
    pretender_fail(old);
    pretender_stop(old, true);
    process_must("touch -d '-2 days' old.trace; mkdir -p traces/old");
    for (int id = 2; id < 1100; id++)
        ck_assert_int_eq(link("old.trace", format("traces/old/a-%016x.trace", id)), 0);
    const struct server server = server_start(SERVER_SOCKET, "");
    WAIT_UNTIL(strstr(server_get(&server, "/", ""), "failed &times;1098"));
    pretender_stop(connect_jvm(&server, 1, "fresh", 0), false);
    AWAIT_STATE(&server, "fresh", "killed");
    ck_assert_str_eq(json_text_at(server_get_json(&server, "/jvms.json"), "0.service"), "fresh");
}
END_TEST

START_TEST(head_and_a_trailing_slash_work)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    connect_jvm(&server, 1, "a", 0);
    const char *const paths[] = {"/", "/metrics/", "/jvm/1/", "/jvm/1/whole.trace"};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        const int fd = server_connect(server.url + strlen("http://"));
        dprintf(fd, "HEAD %s HTTP/1.0\r\n\r\n", paths[i]);
        char answer[4096] = "";
        ck_assert_int_gt(recv(fd, answer, sizeof answer - 1, MSG_WAITALL), 0);
        ASSERT_HAS(answer, " 200 OK");
        ASSERT_LACKS(answer, "Content-Length: 0");
        ck_assert_str_eq(strstr(answer, "\r\n\r\n"), "\r\n\r\n");
    }
}
END_TEST

START_TEST(a_failure_pages_only_once_it_recurs)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    struct pretender *jvm = connect_jvm(&server, 1, "a", 0);
    const struct {
        uint64_t after_s;
        bool fails;
        double level;
    } steps[] = {{1, true, 1}, {700, false, 0}, {1, true, 2}, {4000, true, 1}};
    for (int i = 0; i < COUNT_OF(steps); i++) {
        pretender_run(jvm, steps[i].after_s);
        if (steps[i].fails)
            pretender_fail(jvm);
        const uint64_t second = pretender_run(jvm, 1);
        WAIT_UNTIL((pretender_drain(jvm), server_metric(&server, "oomen_jvm_uptime_seconds", "") == second));
        ck_assert_double_eq(server_metric(&server, "oomen_failure_level", "heap"), steps[i].level);
    }
}
END_TEST

START_TEST(awkward_names_stay_text)
{
    const char *const names[] = {"../x", "=cmd()", "<script>\"a\\b\"\n\033[2J\xff", "-rf", ".", format("%400s", "é")};
    const struct server server = server_start(SERVER_SOCKET, "");
    for (int i = 0; i < COUNT_OF(names); i++)
        connect_jvm(&server, (uint64_t)i + 1, names[i], 10);
    ck_assert_int_eq(files_matching("traces/_*/testhost-*.trace"), COUNT_OF(names));
    ASSERT_HAS(server_get(&server, "/", ""), "&lt;script&gt;");
    ASSERT_LACKS(server_get(&server, "/?q=%22%3E%3Cscript%3E%22", ""), "<script>\"");
    ASSERT_LACKS(server_get(&server, "/", ""), "<script>\"");
    ASSERT_LACKS(process_err(server.process), "\033");
    ASSERT_LACKS(oomen(format("top %s/jvm/3", server.url))->out, "\033");
    ck_assert_uint_eq(json_array_size(server_get_json(&server, "/jvms.json")), COUNT_OF(names));
    ASSERT_HAS(server_get(&server, "/metrics", ""), "{service=\"<script>\\\"a\\\\b\\\"??[2J?\",host=");
    if (!has_program("promtool"))
        test_skip("promtool is not installed");
    server_get(&server, "/metrics", "-o metrics");
    process_must("promtool check metrics <metrics");
}
END_TEST

START_TEST(a_token_guards_every_page)
{
    file_write_text("token", "secret\r\n");
    const struct server server = server_start(SERVER_SOCKET, "--token-file token");
    ASSERT_HAS(server_get(&server, "/metrics", ""), "status 401");
    ASSERT_HAS(server_get(&server, "/", "-u me:secre"), "status 401");
    ASSERT_HAS(server_get(&server, "/jvm/1", "-H 'Authorization: Bearer secrets'"), "status 401");
    ASSERT_HAS(server_get(&server, "/metrics", "-H 'Authorization: bearer secret'"), "status 200");
    ASSERT_HAS(server_get(&server, "/", "-u me:secret"), "status 200");
    ASSERT_HAS(server_get(&server, "/", "-u ' secret :'"), "status 200");
    ASSERT_HAS(server_get(&server, "/", ""), "paste it as the password");
    ASSERT_HAS(oomen(format("top %s", server.url))->err, "the token is missing or wrong");
    ASSERT_HAS(oomen(format("top --token-file token %s/", server.url))->err, "no JVM has connected yet");
}
END_TEST

START_TEST(without_a_token_only_loopback_names_are_answered)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    ASSERT_HAS(server_get(&server, "/", "-H 'Host: rebound.example'"), "status 403");
    ASSERT_HAS(server_get(&server, "/", "-H 'Host: localhost:1'"), "status 200");
    ASSERT_HAS(server_get(&server, "/", "-H 'Host: [::1]:1'"), "status 200");
}
END_TEST

START_TEST(a_listener_off_loopback_needs_a_token)
{
    const char *const addresses[] = {"0.0.0.0:0", "[::]:0", "127.0.0.2:0", "[::1]:0", ":0", "unix:a"};
    for (int i = 0; i < COUNT_OF(addresses); i++) {
        struct listener_config config = {addresses[i]};
        ck_assert_ptr_null(listener_resolve(&config));
        ck_assert_int_eq(listener_is_exposed(&config), i < 2);
    }
    /* The directory cannot be made, so nothing would listen even if the guard failed. */
    file_write_text("file", "");
    ASSERT_HAS(oomen("collect --dir file/x --listen 0.0.0.0:0")->err, "needs a token");
    ASSERT_HAS(oomen("collect --dir file/x --listen unix:a --http 0.0.0.0:0")->err, "needs a token");
}
END_TEST

START_TEST(clients_that_stall_or_leave_early_do_no_harm)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    connect_jvm(&server, 1, "a", 10);
    for (int i = 0; i < 30; i++) {
        const char *const requests[] = {"GET /metr", "GET /jvm/1 HTTP/1.1\r\n\r\n",
                                        "GET /jvm/1/whole.trace HTTP/1.1\r\n\r\n"};
        const int fd = server_connect(server.url + strlen("http://"));
        ck_assert_int_gt(write(fd, requests[i % 3], strlen(requests[i % 3])), 0);
        if (i % 2)
            close(fd);
    }
    WAIT_UNTIL(strstr(server_get(&server, "/jvm/1/report.txt", ""), "status 200"));
    ck_assert_double_eq(server_metric(&server, "oomen_collector_agents", ""), 1);
    ck_assert_int_eq(process_kill(server.process, SIGINT)->status, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("web");
    TCase *tests = test_case(suite, "web", NULL);
    tcase_add_test(tests, metrics_follow_a_jvm_from_its_leak_to_its_death);
    tcase_add_test(tests, jvms_are_listed_worst_first_with_their_reports_live_or_dead);
    tcase_add_test(tests, a_kill_during_a_warning_is_a_kill);
    tcase_add_loop_test(tests, a_restarted_collector_calls_no_jvm_killed, 0, 2);
    tcase_add_test(tests, silence_and_a_wrong_token_are_said);
    tcase_add_test(tests, a_trace_that_is_damaged_or_moved_out_is_noticed);
    tcase_add_test(tests, a_fresh_kill_is_listed_past_a_thousand_old_failures);
    tcase_add_test(tests, head_and_a_trailing_slash_work);
    tcase_add_test(tests, a_failure_pages_only_once_it_recurs);
    tcase_add_test(tests, awkward_names_stay_text);
    tcase_add_test(tests, a_token_guards_every_page);
    tcase_add_test(tests, without_a_token_only_loopback_names_are_answered);
    tcase_add_test(tests, a_listener_off_loopback_needs_a_token);
    tcase_add_test(tests, clients_that_stall_or_leave_early_do_no_harm);
    return suite;
}
