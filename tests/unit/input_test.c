/* The ways to name traces: several, a directory, gzip, a pipe and standard input. */
#include "tests/support/pretender.h"
#include "tests/support/process.h"

static const char *const READERS[] = {"replay", "top", "diff --from 0", "export --format jsonl", "report"};

static void write_failed(const char *path)
{
    struct pretender *pretender = pretender_start(&(struct pretender_plan){.sinks = {path}, .service = "doomed"});
    pretender_run(pretender, 3);
    pretender_fail(pretender);
    pretender_stop(pretender, true);
}

static void write_three_runs(void)
{
    process_must("mkdir -p runs/shop && seq 99 >runs/notes.txt && seq 99 | gzip >runs/log.gz && touch runs/empty");
    pretender_write("runs/a.trace", (struct pretender_plan){.service = "first"}, 3);
    write_failed("runs/shop/b.trace.0");
    pretender_write("runs/c.trace", (struct pretender_plan){.service = "third"}, 3);
    process_must("gzip runs/c.trace");
}

START_TEST(gzip_and_pipes_give_what_the_plain_file_gives)
{
    struct pretender *pretender = pretender_start(&(struct pretender_plan){.sinks = {"run.trace"}, .sites = 500});
    pretender_run_to_segment(pretender, 3);
    pretender_stop(pretender, true);
    process_must("gzip -k run.trace");
    const char *expected = oomen(format("%s run.trace", READERS[_i]))->out;
    ck_assert_uint_gt(strlen(expected), 0);
    const char *const ways[] = {"run.trace.gz", "- <run.trace", "- < <(cat run.trace)", "- <run.trace.gz",
                                "<(cat run.trace.gz)"};
    for (int i = 0; i < COUNT_OF(ways); i++) {
        const struct process *reader = oomen(format("%s %s", READERS[_i], ways[i]));
        ck_assert_msg(reader->status == 0 && !*reader->err, "%s: %s", ways[i], reader->err);
        ck_assert_msg(strcmp(reader->out, expected) == 0, "%s gives something else", ways[i]);
    }
}
END_TEST

START_TEST(a_cut_gzip_file_gives_what_it_has_and_says_so)
{
    pretender_write("run.trace", (struct pretender_plan){0}, 2000);
    process_must("gzip <run.trace | head -c -2000 >cut.gz");
    const struct process *report = process_must(format("TMPDIR=/nowhere '%s' report cut.gz", OOMEN_PATH));
    ASSERT_HAS(report->out, "The gzip file is cut short");
    ASSERT_HAS(oomen("export --format csv run.trace -o cut.gz")->err, "will not be overwritten");
}
END_TEST

START_TEST(the_worst_run_leads_and_the_others_are_listed)
{
    write_three_runs();
    const char *operands = _i ? "runs" : "runs/a.trace runs/shop/* runs/c.trace.gz";
    const json_t *report = oomen_json(format("report --json %s", operands));
    ck_assert_str_eq(json_text_at(report, "jvm.service"), "doomed");
    ck_assert_str_eq(json_text_at(report, "trace"), "runs/shop/b.trace.0");
    ck_assert_uint_eq(json_array_size(json_at(report, "other_runs")), 2);
    ck_assert_str_eq(json_text_at(report, "other_runs.1.service"), "third");

    const struct process *text = oomen(format("report --fail-on failure %s", operands));
    ck_assert_int_eq(text->status, 3);
    ck_assert_str_eq(text->err, "");
    ASSERT_HAS(text->out, "The run that went worst is in runs/shop/b.trace.0\n");
    ASSERT_HAS(text->out, "Other runs, worst first\n  runs/a.trace\n      first, 3 s, exit: ");
}
END_TEST

START_TEST(an_unreadable_trace_is_named_and_fails_only_a_gate)
{
    write_three_runs();
    const struct process *report = oomen("report runs/a.trace runs/empty");
    ck_assert_int_eq(report->status, 0);
    ASSERT_HAS(report->err, "runs/empty is empty");
    ASSERT_HAS(report->out, "Verdict:");
    ck_assert_int_eq(oomen("report --fail-on failure runs/a.trace runs/empty")->status, 1);
    ck_assert_int_eq(oomen("report --fail-on failure runs/a.trace runs/c.trace.gz")->status, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("input");
    TCase *tests = test_case(suite, "input", NULL);
    tcase_add_loop_test(tests, gzip_and_pipes_give_what_the_plain_file_gives, 0, COUNT_OF(READERS));
    tcase_add_test(tests, a_cut_gzip_file_gives_what_it_has_and_says_so);
    tcase_add_loop_test(tests, the_worst_run_leads_and_the_others_are_listed, 0, 2);
    tcase_add_test(tests, an_unreadable_trace_is_named_and_fails_only_a_gate);
    return suite;
}
