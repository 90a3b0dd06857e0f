/* The agent's side of files and logs: names, earlier traces, and a disk that misbehaves. */
#include "agent/sinks/log.h"
#include "agent/sinks/trace_name.h"
#include "proto/size.h"
#include "proto/stream.h"
#include "tests/support/pretender.h"
#include "tests/support/server.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void capture_log(void)
{
    dup2(open("log", O_WRONLY | O_CREAT | O_APPEND, 0600), STDERR_FILENO);
}

static struct pretender *start(const char *file, uint64_t run_id)
{
    return pretender_start(&(struct pretender_plan){.sinks = {file, .maxsize_bytes = 1 << 20}, .run_id = run_id});
}

static double duration_s(const char *path)
{
    return json_number_at(oomen_json(format("report --json '%s'", path)), "duration_s");
}

START_TEST(the_name_is_expanded_and_the_file_is_private)
{
    setenv("TZ", "UTC", 1);
    umask(0);
    mkdir("été", 0700);
    start(_i ? "été" : "été/oomen-%p-%t.trace", 1);
    struct stat file;
    ck_assert_int_eq(stat(format("été/oomen-%d-20270102-120000.trace", getpid()), &file), 0);
    ck_assert_int_eq(file.st_mode & 0777, 0600);
    ASSERT_LACKS(process_must("ls -l /proc/self/fd")->out, ".trace");
}
END_TEST

START_TEST(earlier_traces_are_kept_beside_the_new_one)
{
    for (uint64_t run = 1; run <= TRACE_EARLIER_KEPT + 3; run++) {
        pretender_write("app.trace", (struct pretender_plan){.run_id = run}, run);
        ck_assert_int_eq(files_matching("app.trace*"), run <= TRACE_EARLIER_KEPT ? run : TRACE_EARLIER_KEPT + 1);
    }
    ck_assert_double_eq(duration_s("app.trace"), TRACE_EARLIER_KEPT + 3);
    ck_assert_double_eq(duration_s("app.trace.0"), 1);
    ck_assert_double_eq(duration_s("app.trace.1"), TRACE_EARLIER_KEPT + 1);
    ck_assert_double_eq(duration_s("app.trace.3"), 4);
}
END_TEST

START_TEST(a_file_that_is_no_trace_is_left_alone)
{
    capture_log();
    const char *const contents[] = {"precious\n", "o", format("%9999s", "")};
    file_write_text("app.log", contents[_i]);
    chmod("app.log", 0644);
    pretender_write("app.log", (struct pretender_plan){0}, 2);
    ck_assert_str_eq(file_read("app.log", NULL), contents[_i]);
    ck_assert_str_eq(process_must("stat -c %a app.log*")->out, "644\n");
    ck_assert_double_eq(duration_s(format("app-%d.log", getpid())), 2);
    ASSERT_HAS(file_read("log", NULL), "app.log is not a trace, so it is left alone: recording to /");
}
END_TEST

START_TEST(the_jvms_own_empty_log_is_left_alone)
{
    capture_log();
    pretender_write("log", (struct pretender_plan){0}, 2);
    ck_assert_int_eq(strncmp(file_read("log", NULL), "[oomen] ", 8), 0);
    ck_assert_double_eq(duration_s(format("log-%d", getpid())), 2);
}
END_TEST

START_TEST(numbered_files_that_are_no_traces_are_not_replaced)
{
    process_must("for n in {0..19}; do echo precious >app.$n; done");
    pretender_write("app", (struct pretender_plan){.run_id = 1}, 1);
    pretender_write("app", (struct pretender_plan){.run_id = 2}, 2);
    ck_assert_int_eq(text_count(process_must("cat app.*")->out, "precious\n"), TRACE_EARLIER_KEPT);
    ck_assert_double_eq(duration_s("app"), 1);
    ck_assert_double_eq(duration_s(format("app-%d", getpid())), 2);
}
END_TEST

START_TEST(a_trace_that_is_being_written_is_left_alone)
{
    struct pretender *parent = start("app.trace", 1);
    pretender_run(start("app.trace", 2), 2);
    pretender_run(start("app.trace", 3), 3);
    pretender_run(parent, 9);
    ck_assert_double_eq(duration_s("app.trace"), 9);
    ck_assert_double_eq(duration_s(format("app-%d.trace", getpid())), 2);
    ck_assert_double_eq(duration_s(format("app-%d-2.trace", getpid())), 3);
    ck_assert_str_eq(json_text_at(oomen_json("report --json app.trace"), "ending"), "running");
    pretender_stop(parent, false);
    ck_assert_str_eq(json_text_at(oomen_json("report --json app.trace"), "ending"), "killed");
}
END_TEST

START_TEST(only_a_name_that_the_user_did_not_choose_is_discarded)
{
    struct sinks_config config = {"named.trace", .maxsize_bytes = 1 << 20};
    sinks_discard(sinks_open(&config));
    sinks_discard(sinks_open(&config));
    config = (struct sinks_config){"default.trace", .maxsize_bytes = 1 << 20, .file_is_default = true};
    sinks_discard(sinks_open(&config));
    ck_assert_int_eq(files_matching("*.trace"), 1);
    ck_assert_str_eq(file_matching("*.trace"), "named.trace");
}
END_TEST

START_TEST(a_deleted_or_emptied_trace_starts_again)
{
    capture_log();
    struct pretender *pretender = start("app.trace", 1);
    pretender_run_to_segment(pretender, 3);
    ck_assert_int_eq(_i ? unlink("app.trace") : truncate("app.trace", 0), 0);
    const uint64_t second = pretender_run(pretender, 2);
    const json_t *report = oomen_json("report --json app.trace");
    ck_assert_double_eq(json_number_at(report, "duration_s"), second);
    ck_assert_double_eq(json_number_at(report, "dropped"), 3);
    ASSERT_HAS(file_read("log", NULL), "deleted or emptied");
}
END_TEST

START_TEST(a_missing_directory_is_said_once_and_used_when_it_appears)
{
    capture_log();
    struct pretender *pretender = start("later/app.trace", 1);
    pretender_run(pretender, 5);
    mkdir("later", 0700);
    pretender_run(pretender, 1);
    ck_assert_double_eq(duration_s("later/app.trace"), 6);
    ck_assert_int_eq(text_count(file_read("log", NULL), "\n"), 1);
    ASSERT_HAS(file_read("log", NULL), "later/app.trace: No such file or directory");
}
END_TEST

START_TEST(a_full_disk_is_said_once_and_the_loss_is_counted)
{
    capture_log();
    signal(SIGXFSZ, SIG_IGN);
    struct pretender *pretender = start("app.trace", 1);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, RLIM_INFINITY});
    pretender_run_to_segment(pretender, 4);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    ck_assert_double_gt(duration_s("app.trace"), 0);
    const uint64_t second = pretender_run(pretender, 1);
    const json_t *report = oomen_json("report --json app.trace");
    ck_assert_double_eq(json_number_at(report, "duration_s"), second);
    ck_assert_double_eq(json_number_at(report, "dropped"), 4);
    ck_assert_int_eq(text_count(file_read("log", NULL), "[oomen] cannot write the trace"), 1);
}
END_TEST

START_TEST(what_is_no_plain_file_is_refused_and_unharmed)
{
    capture_log();
    file_write_text("precious", "keep");
    ck_assert_int_eq(_i ? mkfifo("app.trace", 0600) : symlink("precious", "app.trace"), 0);
    pretender_run(start("app.trace", 1), 3);
    ck_assert_str_eq(file_read("precious", NULL), "keep");
    ASSERT_HAS(file_read("log", NULL), _i ? "not a regular file" : "symbolic link");
}
END_TEST

START_TEST(a_descriptor_that_the_application_took_over_is_left_alone)
{
    capture_log();
    const struct server server = _i ? server_start(SERVER_SOCKET, "") : (struct server){0};
    const int number = open("/dev/null", O_RDONLY);
    close(number);
    struct pretender *pretender = pretender_start(&(struct pretender_plan){
        .sinks = {_i ? NULL : "app.trace", server.address, .maxsize_bytes = 1 << 20}, .run_id = 1});
    pretender_run(pretender, 2);
    int own[2];
    ck_assert_int_eq(_i ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, own) : 0, 0);
    ck_assert_int_eq(close(number), 0);
    ck_assert_int_eq(dup2(_i ? own[0] : open("precious", O_RDWR | O_CREAT, 0600), number), number);
    const uint64_t second = pretender_run(pretender, 2);
    pretender_stop(pretender, false);
    ck_assert_int_eq(write(number, "own", 3), 3);
    char received[16] = "";
    ck_assert_int_eq(_i ? read(own[1], received, sizeof received) : file_size("precious"), 3);
    if (!_i)
        ck_assert_double_eq(duration_s("app.trace"), second);
}
END_TEST

START_TEST(the_trace_does_not_take_the_place_of_a_closed_stderr)
{
    close(STDERR_FILENO);
    struct pretender *pretender = start("app.trace", 1);
    pretender_run(pretender, 2);
    ck_assert_int_eq(write(STDERR_FILENO, "an error", 8), -1);
    ck_assert_int_eq(open("log", O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
    ck_assert_double_eq(duration_s("app.trace"), 2);
}
END_TEST

START_TEST(every_log_line_is_prefixed_and_harmless)
{
    capture_log();
    log_say("verdict: %s\n  é", "a\033[2J\r\xc2\x9b");
    ck_assert_str_eq(file_read("log", NULL), "[oomen] verdict: a?[2J??\n[oomen]   é\n");
}
END_TEST

START_TEST(the_log_outlives_a_full_or_closed_pipe)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    dup2(ends[1], STDERR_FILENO);
    for (int i = 0; i < 1000; i++)
        log_say("%*s", 6000, "long");
    char start[9] = "";
    ck_assert_int_eq(read(ends[0], start, 8), 8);
    ck_assert_str_eq(start, "[oomen] ");
    close(ends[0]);
    log_say("this would raise SIGPIPE");
}
END_TEST

START_TEST(sizes_are_taken_as_people_spell_them)
{
    uint64_t bytes;
    ck_assert(size_parse("512k", &bytes) && bytes == 512 << 10);
    ck_assert(size_parse("64M", &bytes) && bytes == 64 << 20);
    ck_assert(size_parse("2 GiB", &bytes) && bytes == 2ULL << 30);
    ck_assert(size_parse("100", &bytes) && bytes == 100);
    ck_assert(size_parse("512Mi", &bytes) && bytes == 512 << 20);
    ck_assert(size_parse(" 1.5g\r\n", &bytes) && bytes == 1536 << 20);
    ck_assert(size_parse(".25GB", &bytes) && bytes == 256 << 20);
    ck_assert(size_parse("0.1k", &bytes) && bytes == 102);
    const char *const bad[] = {"",       "m",    "-1", "1.5", ".g",           "1,5g",
                               "1.2.3g", "1e3k", "1x", "1ib", "99999999999t", "99999999999999999999"};
    for (int i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(!size_parse(bad[i], &bytes), "%s", bad[i]);
}
END_TEST

START_TEST(addresses_are_parsed_or_refused)
{
    struct address address;
    ck_assert(!address_parse("UNIX:/run/a:b", &address) && address.is_unix && !strcmp(address.host, "/run/a:b"));
    ck_assert(!address_parse("[::1]:80", &address) && !strcmp(address.host, "::1") && !strcmp(address.port, "80"));
    ck_assert(!address_parse(":7", &address) && !strcmp(address.host, "127.0.0.1"));
    const char *const bad[] = {"",        "host",  "host:",      "host:65536",
                               "host:-1", "unix:", "http://a:1", format("unix:%108s", "")};
    for (int i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(address_parse(bad[i], &address) != NULL, "%s", bad[i]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sinks");
    TCase *tests = test_case(suite, "sinks", NULL);
    tcase_add_loop_test(tests, the_name_is_expanded_and_the_file_is_private, 0, 2);
    tcase_add_test(tests, earlier_traces_are_kept_beside_the_new_one);
    tcase_add_loop_test(tests, a_file_that_is_no_trace_is_left_alone, 0, 3);
    tcase_add_test(tests, the_jvms_own_empty_log_is_left_alone);
    tcase_add_test(tests, numbered_files_that_are_no_traces_are_not_replaced);
    tcase_add_test(tests, a_trace_that_is_being_written_is_left_alone);
    tcase_add_test(tests, only_a_name_that_the_user_did_not_choose_is_discarded);
    tcase_add_loop_test(tests, a_deleted_or_emptied_trace_starts_again, 0, 2);
    tcase_add_test(tests, a_missing_directory_is_said_once_and_used_when_it_appears);
    tcase_add_test(tests, a_full_disk_is_said_once_and_the_loss_is_counted);
    tcase_add_loop_test(tests, what_is_no_plain_file_is_refused_and_unharmed, 0, 2);
    tcase_add_loop_test(tests, a_descriptor_that_the_application_took_over_is_left_alone, 0, 2);
    tcase_add_test(tests, the_trace_does_not_take_the_place_of_a_closed_stderr);
    tcase_add_test(tests, every_log_line_is_prefixed_and_harmless);
    tcase_add_test(tests, the_log_outlives_a_full_or_closed_pipe);
    tcase_add_test(tests, sizes_are_taken_as_people_spell_them);
    tcase_add_test(tests, addresses_are_parsed_or_refused);
    return suite;
}
