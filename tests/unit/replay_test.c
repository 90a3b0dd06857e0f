/* `oomen replay` and `oomen top` on traces whose content is known, in a pipe and on a real terminal. */
#include "tests/support/pretender.h"
#include "tests/support/process.h"

#include <unistd.h>

static const struct pretender_plan PLAN = {
    .service = "Shöp\033[2J", .leak_bytes_per_s = 1000, .sinks.maxsize_bytes = 4 << 20};

START_TEST(any_moment_can_be_named)
{
    const struct {
        const char *time;
        double second;
    } moments[] = {{"0", 0},
                   {"90.5s", 90},
                   {"20m", 1200},
                   {"-30s", 1970},
                   {"end", 2000},
                   {"9h", 2000},
                   {"2027-01-02T13:10:00+01:00", 600}};
    pretender_write("a.trace", PLAN, 2000);
    for (int i = 0; i < COUNT_OF(moments); i++) {
        const json_t *model = oomen_json(format("replay a.trace --at %s --json", moments[i].time));
        ck_assert_double_eq(json_number_at(model, "at_s"), moments[i].second);
        ck_assert_double_eq(json_number_at(model, "areas.heap.used_bytes"),
                            PRETENDER_HEAP_BASE_BYTES + 1000 * moments[i].second);
    }
    ASSERT_HAS(oomen("replay a.trace --at 9h")->err, "has nothing at 32400.0 s: showing 2000.0 s");
    ASSERT_HAS(oomen("replay a.trace --at 2027-01-01T12:00Z")->err, "before the start");
}
END_TEST

START_TEST(the_json_has_the_whole_model_and_null_for_the_unknown)
{
    pretender_write("a.trace", PLAN, 5);
    const json_t *model = oomen_json("replay a.trace --json");
    ck_assert_uint_eq(json_array_size(json_at(model, "regions")), 1024);
    ck_assert_str_eq(json_text_at(model, "regions.61.kind"), "eden");
    ck_assert_double_eq(json_number_at(model, "regions.61.used_bytes"), 1 << 18);
    ck_assert_double_eq(json_number_at(model, "regions.61.capacity_bytes"), 1 << 20);
    ck_assert_double_eq(json_number_at(model, "ages.1"), 1 << 20);
    ck_assert_double_eq(json_number_at(model, "tenuring_threshold"), 15);
    ck_assert_double_eq(json_number_at(model, "threads.0.pc.bci"), 7);
    const char *const unknown[] = {"threads.1.pc",
                                   "headers",
                                   "areas.metaspace.limit_bytes",
                                   "areas.direct.used_bytes",
                                   "areas.stacks.used_bytes",
                                   "areas.process.used_bytes",
                                   "threads.0.stack_size_bytes"};
    for (int i = 0; i < COUNT_OF(unknown); i++)
        ck_assert_msg(json_is_null(json_at(model, unknown[i])), "%s", unknown[i]);
}
END_TEST

START_TEST(the_text_draws_areas_regions_ages_and_threads)
{
    pretender_write("a.trace", PLAN, 5);
    const char *text = oomen(_i ? "top a.trace" : "replay a.trace")->out;
    ASSERT_HAS(text, "heap               64 MB");
    ASSERT_HAS(text, "direct           unknown");
    ASSERT_HAS(text, "longest free run 961, humongous waste 512 KB");
    ASSERT_HAS(text, "OOOeH...");
    ASSERT_HAS(text, "tenuring threshold 15");
    ASSERT_HAS(text, "com.example.Main.main:20 bci 7");
    ASSERT_LACKS(text, "\033");
}
END_TEST

START_TEST(a_speed_plays_from_the_moment_to_the_end)
{
    pretender_write("a.trace", PLAN, 400);
    char *lines = format("%s", oomen("replay a.trace --at 100s --speed 400x --json")->out);
    for (int second = 100; second <= 400; second += 100)
        ck_assert_double_eq(json_number_at(json_loads(strsep(&lines, "\n"), 0, NULL), "at_s"), second);
    ck_assert_str_eq(lines, "");
}
END_TEST

static const char *tmux(const char *arguments)
{
    return process_must(format("tmux -u -S tmux.sock -f /dev/null %s", arguments))->out;
}

/* The server stays in the foreground, so that it ends with the test. */
static void start_terminal(const char *prelude, const char *arguments)
{
    if (!has_program("tmux"))
        test_skip("tmux is not installed");
    process_start("exec tmux -S tmux.sock -f /dev/null -D");
    WAIT_UNTIL(process_run("tmux -S tmux.sock -N list-buffers")->status == 0);
    tmux(format("new-session -d -x 80 -y 16 \"%s '%s' %s; echo status \\$?; read line\"", prelude, OOMEN_PATH,
                arguments));
}

#define WAIT_TO_SEE(text) WAIT_UNTIL(strstr(tmux("capture-pane -p"), text))

START_TEST(top_follows_a_live_trace_and_scrolls)
{
    struct pretender_plan plan = PLAN;
    plan.sinks.file = "a.trace";
    struct pretender *pretender = pretender_start(&plan);
    start_terminal(_i ? "NO_COLOR=1" : "NO_COLOR=", "top a.trace");
    WAIT_TO_SEE(" live ");
    ck_assert_int_eq(strstr(tmux("capture-pane -p -e"), "\033[32m") == NULL, _i);
    pretender_run(pretender, 42);
    WAIT_TO_SEE("at 42.0 s");
    pretender_stop(pretender, true);
    WAIT_TO_SEE("not running");
    tmux("send-keys NPage NPage NPage");
    WAIT_TO_SEE("RUNNABLE      main");
    tmux("send-keys q");
    WAIT_TO_SEE("status 0");
}
END_TEST

START_TEST(replay_can_be_paused_and_moved)
{
    pretender_write("a.trace", PLAN, 2000);
    start_terminal("LC_ALL=C", "replay a.trace --speed 0.001");
    WAIT_TO_SEE("space: pause");
    WAIT_TO_SEE("Shöp?[2J");
    tmux("send-keys Space Right Right Right Left");
    WAIT_TO_SEE("at 200.0 s");
    tmux("send-keys q");
    WAIT_TO_SEE("status 0");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("replay");
    TCase *tests = test_case(suite, "replay", NULL);
    tcase_add_test(tests, any_moment_can_be_named);
    tcase_add_test(tests, the_json_has_the_whole_model_and_null_for_the_unknown);
    tcase_add_loop_test(tests, the_text_draws_areas_regions_ages_and_threads, 0, 2);
    tcase_add_test(tests, a_speed_plays_from_the_moment_to_the_end);
    tcase_add_loop_test(tests, top_follows_a_live_trace_and_scrolls, 0, 2);
    tcase_add_test(tests, replay_can_be_paused_and_moved);
    return suite;
}
