/* The collector among too many connections, and HTTP clients that never speak, never read or never stop. */
#include "collector/server/visitors.h"
#include "tests/support/pretender.h"
#include "tests/support/puppet.h"
#include "tests/support/server.h"
#include "tests/support/shapes.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define SHAPE_PATH "traces/a/a-0000000000000001.trace"

enum { EXTRA = 20 };

static int visit(const struct server *server, const char *path)
{
    const int fd = server_connect(server->url + strlen("http://"));
    if (path)
        dprintf(fd, "GET %s HTTP/1.1\r\nAuthorization: Bearer secret\r\n\r\n", path);
    return fd;
}

/* Returns once the answer has begun to arrive. */
static int visit_without_reading(const struct server *server, const char *path)
{
    const int fd = visit(server, path);
    char status[sizeof "HTTP/1.1 200"] = "";
    ck_assert_int_eq(recv(fd, status, sizeof status - 1, MSG_WAITALL), sizeof status - 1);
    ck_assert_str_eq(status, "HTTP/1.1 200");
    return fd;
}

/* Reads until the collector hangs up, or until there have been that many bytes. */
static size_t read_up_to(int fd, size_t most_bytes)
{
    static char buffer[1 << 16];
    size_t total_bytes = 0;
    for (ssize_t got; total_bytes < most_bytes && (got = read(fd, buffer, sizeof buffer)) > 0;)
        total_bytes += (size_t)got;
    return total_bytes;
}

static int descriptors(const struct server *server)
{
    return files_matching(format("/proc/%d/fd/*", server->process->pid));
}

static struct server start_with(struct shape shape, const char *arguments)
{
    process_must("mkdir -p traces/a; echo secret >token");
    shape_write(SHAPE_PATH, shape);
    return server_start(SERVER_SOCKET, arguments);
}

static void expect_to_serve_an_agent(const struct server *server)
{
    struct pretender *pretender =
        pretender_start(&(struct pretender_plan){.sinks = {NULL, server->address, "token"}, .run_id = 2});
    WAIT_UNTIL((pretender_run(pretender, 1), pretender_drain(pretender), trace_end_s("traces/Pretender/*") > 0));
    ASSERT_HAS(server_get(server, "/metrics", "-u a:secret"), "oomen_collector_agents 1");
}

START_TEST(strangers_make_way_and_never_push_out_a_download)
{
    const struct server server = start_with((struct shape){16, 1024, 1024}, "--token-file token");
    const int download = visit_without_reading(&server, "/jvm/1/report.json");
    const int before = descriptors(&server);
    for (int i = 0; i < 3 * VISITORS_MAX_STRANGERS; i++)
        dprintf(visit(&server, NULL), i % 2 ? "GET /metr" : "GET / HTTP/1.1\r\n\r\n");
    /* Connections are accepted in order, so this one comes after them all. */
    visit_without_reading(&server, "/metrics");
    ck_assert_int_le(descriptors(&server), before + VISITORS_MAX_STRANGERS + 1);
    ck_assert_uint_ge(read_up_to(download, 16 << 20), 16 << 20);
    expect_to_serve_an_agent(&server);
    ck_assert_int_eq(process_kill(server.process, SIGTERM)->status, 0);
}
END_TEST

START_TEST(the_guest_that_has_waited_longest_makes_way)
{
    const struct server server = start_with((struct shape){1, 1, 16}, "");
    const int before = descriptors(&server);
    visit(&server, "/jvm/1"); /* is turned out, perhaps while its report is being made */
    for (int i = 0; i < VISITORS_MAX_GUESTS + EXTRA; i++)
        visit_without_reading(&server, "/metrics");
    ck_assert_int_le(descriptors(&server), before + VISITORS_MAX_GUESTS + 1);
    ASSERT_HAS(server_get(&server, "/jvm/1/report.txt", ""), "status 200");
    ck_assert_int_eq(process_kill(server.process, SIGTERM)->status, 0);
}
END_TEST

START_TEST(answers_that_nobody_reads_are_given_up_oldest_first)
{
    enum { ANSWER_BYTES = 44 << 20 };
    const struct server server = start_with((struct shape){ANSWER_BYTES >> 20, 1024, 1024}, "");
    const int oldest = visit_without_reading(&server, "/jvm/1/report.json");
    const int newest = visit_without_reading(&server, "/jvm/1/report.json");
    ASSERT_HAS(server_get(&server, "/metrics", ""), "status 200");
    ck_assert_uint_ge(read_up_to(newest, ANSWER_BYTES), ANSWER_BYTES);
    ck_assert_uint_lt(read_up_to(oldest, ANSWER_BYTES), ANSWER_BYTES);
}
END_TEST

START_TEST(a_report_past_the_limit_is_refused)
{
    const struct server server = start_with((struct shape){65, 1024, 1024}, "");
    ASSERT_HAS(server_get(&server, "/jvm/1/report.json", ""), "over 64 MB: fetch whole.trace instead.\n\nstatus 500");
    ASSERT_HAS(server_get(&server, "/jvm/1/report.txt", ""), "status 200");
}
END_TEST

START_TEST(a_client_that_sends_without_reading_is_not_listened_to)
{
    enum { FAR_PAST_THE_KERNELS_BUFFERS_BYTES = 256 << 20, QUIET_MS = 200 };
    static const char noise[1 << 16];
    const struct server server = start_with((struct shape){16, 1024, 1024}, "");
    struct pollfd client = {visit_without_reading(&server, "/jvm/1/report.json"), POLLOUT};
    size_t sent_bytes = 0;
    for (ssize_t sent; sent_bytes < FAR_PAST_THE_KERNELS_BUFFERS_BYTES && poll(&client, 1, QUIET_MS) == 1 &&
                       (sent = send(client.fd, noise, sizeof noise, MSG_DONTWAIT | MSG_NOSIGNAL)) > 0;)
        sent_bytes += (size_t)sent;
    ck_assert_uint_lt(sent_bytes, FAR_PAST_THE_KERNELS_BUFFERS_BYTES);
    ASSERT_HAS(server_get(&server, "/metrics", ""), "status 200");
}
END_TEST

START_TEST(headers_past_the_limit_are_refused)
{
    const struct server server = server_start(SERVER_SOCKET, "");
    ASSERT_HAS(server_get(&server, "/", format("-H 'A: %0*d'", VISITORS_MAX_HEADER_BYTES - 1024, 0)), "status 200");
    ASSERT_HAS(server_get(&server, "/", format("-H 'A: %0*d'", VISITORS_MAX_HEADER_BYTES, 0)), "status 400");
}
END_TEST

START_TEST(silent_crowds_leave_descriptors_for_agents)
{
    enum { OPEN_FILES = 400 };
    file_write_text("token", "secret");
    struct process *process =
        process_start(format("ulimit -n %d; exec '%s' collect --listen %s --dir traces --http 127.0.0.1:0", OPEN_FILES,
                             OOMEN_PATH, SERVER_SOCKET));
    const struct server server = server_await(process);
    ASSERT_HAS(process_err(process), "leaves room for only 30 agents");
    for (int i = 0; i < OPEN_FILES; i++) {
        server_connect(SERVER_SOCKET);
        visit(&server, NULL);
    }
    expect_to_serve_an_agent(&server);
    ASSERT_LACKS(process_err(process), "Too many open files");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("crowd");
    TCase *tests = test_case(suite, "crowd", NULL);
    tcase_add_test(tests, strangers_make_way_and_never_push_out_a_download);
    tcase_add_test(tests, the_guest_that_has_waited_longest_makes_way);
    tcase_add_test(tests, answers_that_nobody_reads_are_given_up_oldest_first);
    tcase_add_test(tests, a_report_past_the_limit_is_refused);
    tcase_add_test(tests, a_client_that_sends_without_reading_is_not_listened_to);
    tcase_add_test(tests, headers_past_the_limit_are_refused);
    tcase_add_test(tests, silent_crowds_leave_descriptors_for_agents);
    return suite;
}
