/* What a trace says of its JVM and threads, and what it must not. */
#include "tests/support/puppet.h"
#include "tests/support/records.h"

static const char *all_that_was_told(const char *options)
{
    const struct process *jvm =
        jvm_run(&(struct jvm){.main = "Secrets", .flags = "-Xmx32m -XX:+UseG1GC", .options = options});
    return format("%s%s%s", jvm->err, oomen("export --format jsonl run.trace")->out,
                  oomen("report --html - run.trace")->out);
}

START_TEST(data_in_threads_names_is_not_recorded)
{
    const char *told = all_that_was_told(_i ? "file=run.trace,internals=off" : "file=run.trace");
    ASSERT_LACKS(told, "CANARY");
    ASSERT_HAS(told, "\"thread\":\"http-N *\"");
    ASSERT_HAS(told, "\"name\":\"query *\"");
    ck_assert_int_eq(process_run("grep -q CANARY run.trace")->status, 1);
}
END_TEST

START_TEST(full_names_can_be_asked_for)
{
    ASSERT_HAS(all_that_was_told("file=run.trace,threadnames=full"), "\"thread\":\"http-7 /CANARY?token=1\"");
}
END_TEST

START_TEST(labels_reach_the_report)
{
    process_finish(puppet_start((struct jvm){.options = "file=run.trace,label=pod:shop-7,label=zone:Zürich"}));
    ck_assert_str_eq(json_shown(json_at(oomen_json("report --json run.trace"), "jvm.labels")),
                     "{\"pod\":\"shop-7\",\"zone\":\"Zürich\"}");
    ASSERT_HAS(oomen("report run.trace")->out, "\n  pod: shop-7\n");
}
END_TEST

START_TEST(a_launchers_trace_points_to_its_daemons)
{
    const struct jvm daemon = puppet((struct jvm){.options = "file=daemon.trace,service=daemon"});
    file_write_text("start.sh", format("mkdir elsewhere && cd elsewhere && %s; true\n", jvm_command(&daemon)));
    struct process *launcher = puppet_start((struct jvm){0});
    puppet_do(launcher, "launch start.sh");
    WAIT_UNTIL(trace_end_s("run.trace") > 0 &&
               json_is_string(json_at(oomen_json("report --json run.trace"), "launched.0.service")));
    process_finish(launcher);
    const json_t *launched = json_at(oomen_json("report --json run.trace"), "launched");
    ck_assert_uint_eq(json_array_size(launched), 1);
    ck_assert_str_eq(json_text_at(launched, "0.service"), "daemon");
    ASSERT_HAS(oomen("report run.trace")->out, "/elsewhere/daemon.trace\n      daemon, ");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("identity");
    TCase *tests = test_case(suite, "identity", NULL);
    tcase_add_loop_test(tests, data_in_threads_names_is_not_recorded, 0, 2);
    tcase_add_test(tests, full_names_can_be_asked_for);
    tcase_add_test(tests, labels_reach_the_report);
    tcase_add_test(tests, a_launchers_trace_points_to_its_daemons);
    return suite;
}
