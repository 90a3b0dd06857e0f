/* The collector's HTTP side, and `oomen top` as its client. */
#include "collector/server/listener.h"
#include "tests/support/pretender.h"
#include "tests/support/server.h"

#include <math.h>
#include <unistd.h>

enum { MB = 1 << 20 };

static struct pretender *connect_jvm(const struct server *server, uint64_t id, const char *service,
                                     uint64_t leak_mb_per_s)
{
    struct pretender *pretender = pretender_start(&(struct pretender_plan){
        .sinks.collector = server->address, .run_id = id, .service = service, .leak_bytes_per_s = leak_mb_per_s * MB});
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
    const char *const expected[][3] = {
        {"failed", "failed", "exit"}, {"leaky", "warning", "running"}, {"calm", "healthy", "running"}};
    for (int i = 0; i < COUNT_OF(expected); i++) {
        const json_t *entry = json_array_get(list, (size_t)i);
        ck_assert_str_eq(json_text_at(entry, "service"), expected[i][0]);
        ck_assert_str_eq(json_text_at(entry, "state"), expected[i][1]);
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

START_TEST(awkward_names_stay_text)
{
    const char *const names[] = {"../x", "=cmd()", "<script>\"a\\b\"\n\033[2J\xff", "-rf", ".", format("%400s", "é")};
    const struct server server = server_start(SERVER_SOCKET, "");
    for (int i = 0; i < COUNT_OF(names); i++)
        connect_jvm(&server, (uint64_t)i + 1, names[i], 10);
    ck_assert_int_eq(files_matching("traces/_*/testhost-*.trace"), COUNT_OF(names));
    ASSERT_HAS(server_get(&server, "/", ""), "&lt;script&gt;");
    ASSERT_LACKS(server_get(&server, "/", ""), "<script>");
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
    tcase_add_test(tests, awkward_names_stay_text);
    tcase_add_test(tests, a_token_guards_every_page);
    tcase_add_test(tests, without_a_token_only_loopback_names_are_answered);
    tcase_add_test(tests, a_listener_off_loopback_needs_a_token);
    tcase_add_test(tests, clients_that_stall_or_leave_early_do_no_harm);
    return suite;
}
