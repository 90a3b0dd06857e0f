/* report, diff and export, run as a user would on simulated traces whose truth is known. */
#include "collector/report/report.h"
#include "proto/segment.h"
#include "tests/support/pretender.h"
#include "tests/support/process.h"
#include "tests/support/simulation.h"

#include <stdlib.h>
#include <unistd.h>

#define AWKWARD "订单📦</script><img src=x onerror=alert(1)>; =cmd()\n\033[31m"

static void record(struct scenario scenario)
{
    model_free(simulate(&scenario).model);
}

START_TEST(json_has_the_verdict_and_its_evidence)
{
    record(late_leak(100));
    const json_t *report = oomen_json("report run.trace --json");
    ck_assert_str_eq(json_text_at(report, "ending"), "exit");
    ck_assert_str_eq(json_text_at(report, "verdict.area"), "heap");
    ck_assert_str_eq(json_text_at(report, "verdict.pattern"), "leak");
    ck_assert_str_eq(json_text_at(report, "verdict.suspects.0.stack.0"), "app.Leak.add:20");
    ck_assert_str_eq(json_text_at(report, "verdict.suspects.0.holder.0"), "static app.Leak.ALL");
    ck_assert_double_eq_tol(json_number_at(report, "verdict.suspects.0.growth_bytes_per_s") / MEGABYTE, 1, 0.15);
    ck_assert_str_eq(json_text_at(report, "alerts.1.level"), "warning");
    ck_assert_double_eq_tol(json_number_at(report, "alerts.1.at_s") + json_number_at(report, "alerts.1.seconds_left"),
                            80, 3);
    ck_assert(json_is_null(json_at(report, "alerts.1.cleared_at_s")));
    ck_assert_double_eq_tol(json_number_at(report, "failures.0.at_s"), 80, 0.5);
    ck_assert_double_eq(json_number_at(report, "failures.0.count"), 1);
    ck_assert(json_is_null(json_at(report, "jvm.host")));
    ck_assert_double_eq(json_number_at(report, "dropped"), 0);
}
END_TEST

START_TEST(text_leads_with_the_verdict)
{
    record(late_leak(100));
    const char *text = process_must(OOMEN_PATH " report run.trace")->out;
    ck_assert_ptr_eq(strstr(text, "Verdict: heap ran out: a leak of 1 MB/s in static Leak.ALL, which keeps "), text);
    ASSERT_HAS(text, "A larger -Xmx only buys time: 100 s for each further 100 MB.");
    ASSERT_HAS(text, "held by [static Leak.ALL] > HashMap\n");
    ASSERT_HAS(text, "that line need not be at fault");
    ASSERT_LACKS(text, "\033");
}
END_TEST

static const struct {
    const char *arguments;
    const char *pattern;
    int status;
} MOMENTS[] = {
    {"--at 15s --fail-on watch", "healthy", 0},  {"--at 40s --fail-on Watch", "growth", 3},
    {"--at 40s --fail-on warning", "growth", 0}, {"--at=-15s --fail-on warning", "leak", 3},
    {"--at=-15s --fail-on failure", "leak", 0},  {"--fail-on FAILURE", "leak", 3},
};

START_TEST(each_moment_has_its_own_verdict_and_status)
{
    record(late_leak(100));
    const struct process *report = oomen(format("report run.trace --json %s", MOMENTS[_i].arguments));
    const json_t *json = json_loads(report->out, 0, NULL);
    ck_assert_int_eq(report->status, MOMENTS[_i].status);
    ck_assert_str_eq(json_text_at(json, "verdict.pattern"), MOMENTS[_i].pattern);
    ck_assert_str_eq(json_text_at(json, "ending"), strstr(MOMENTS[_i].arguments, "--at") ? "running" : "exit");
}
END_TEST

START_TEST(a_trace_that_stops_is_killed_but_not_blamed_on_memory)
{
    struct scenario scenario = late_leak(15);
    scenario.is_killed = true;
    record(scenario);
    const json_t *report = oomen_json("report run.trace --json");
    ck_assert_str_eq(json_text_at(report, "ending"), "killed");
    ck_assert_str_eq(json_text_at(report, "verdict.area"), "none");
    ck_assert_uint_eq(json_array_size(json_at(report, "verdict.suspects")), 0);
}
END_TEST

START_TEST(the_replayed_verdict_is_the_agents_after_thinning)
{
    struct scenario scenario = late_leak(30 * DAY_S);
    scenario.tick_s = 120;
    scenario.leak_onset_s = 10 * DAY_S;
    scenario.leak_per_s = 0.35 / (14 * DAY_S);
    scenario.cache = 0.5;
    scenario.daily = 0.1;
    scenario.noise = 0.05;
    scenario.garbage_period_s = HOUR_S;
    scenario.lacks_sampler = _i == 1;
    scenario.maxsize_bytes = 128 * 1024;
    const struct outcome outcome = simulate(&scenario);
    ck_assert_int_gt(outcome.segments, 20);
    ck_assert_int_le(file_size("run.trace"), 128 * 1024);
    ASSERT_HAS(outcome.verdict, "held by [static Leak.ALL]");

    const json_t *report = oomen_json("report run.trace --json");
    ck_assert_str_eq(json_text_at(report, "verdict.pattern"), "leak");
    ASSERT_HAS(outcome.verdict, format("verdict: %s\n", json_text_at(report, "verdict.summary")));
    ASSERT_HAS(outcome.verdict, json_text_at(report, "verdict.advice"));
    ck_assert_str_eq(json_text_at(report, "verdict.suspects.0.holder.0"), "static app.Leak.ALL");
    ck_assert_double_eq_tol(json_number_at(report, "verdict.began_at_s") / DAY_S, 10, 4);
    model_free(outcome.model);
}
END_TEST

START_TEST(diff_names_what_grew_between_moments_and_runs)
{
    record(late_leak(70));
    ASSERT_HAS(oomen("diff run.trace --from 60s --to 40s")->err, "--from is later than --to");
    const json_t *moments = oomen_json("diff run.trace --from 40s --to 60s --json");
    ck_assert_uint_eq(json_array_size(json_at(moments, "sites")), 1);
    ck_assert_str_eq(json_text_at(moments, "sites.0.stack.0"), "app.Leak.add:20");
    ck_assert_double_eq_tol(json_number_at(moments, "sites.0.growth_bytes") / MEGABYTE, 20, 0.5);
    ck_assert_str_eq(json_text_at(moments, "holders.0.holder.0"), "static app.Leak.ALL");
    ck_assert_uint_eq(json_array_size(json_at(moments, "owners")), 1);
    ck_assert_str_eq(json_text_at(moments, "owners.0.field"), "static app.Leak.ALL");
    ck_assert_double_eq(json_number_at(moments, "owners.0.growth_bytes"),
                        json_number_at(moments, "holders.0.growth_bytes"));
    ck_assert(json_is_integer(json_at(moments, "sites.0.growth_bytes")));
    ck_assert(json_is_integer(json_at(moments, "areas.heap.before")));
    ASSERT_HAS(oomen("diff run.trace --from -1h")->err, "run.trace goes back only 70 s: taking its start");
    ck_assert_str_eq(oomen("diff run.trace --from -70s")->err, "");

    struct scenario fixed = late_leak(70);
    fixed.leak_per_s = 0;
    fixed.trace_path = "fixed é.trace";
    record(fixed);
    ASSERT_HAS(process_must(OOMEN_PATH " diff run.trace 'fixed é.trace'")->out,
               "-50 MB        50 MB          0 B  byte[] at Leak.add:20");
}
END_TEST

START_TEST(googles_pprof_reads_the_profile)
{
    if (!has_program("go")) {
        test_skip("Google's pprof comes with Go: install golang-go");
    }
    record(late_leak(70));
    process_must(OOMEN_PATH " export run.trace --format PPROF -o heap.pb.gz");
    const char *pprof = "GOCACHE=$PWD/cache PPROF_TMPDIR=$PWD go tool pprof -symbolize=none";
    const char *raw = process_must(format("%s -raw heap.pb.gz", pprof))->out;
    ASSERT_HAS(raw, "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes");
    ASSERT_HAS(raw, "app.Leak.add :20");
    ASSERT_HAS(raw, "owner:[static app.Leak.ALL]");
    pretender_write("old.trace", (struct pretender_plan){0}, 90);
    process_must(OOMEN_PATH " export old.trace --format pprof --at 61s -o old.pb.gz");
    ASSERT_HAS(process_must(format("TZ=UTC %s -raw old.pb.gz", pprof))->out, "Time: 2027-01-02 12:01:01");
    const char *top = process_must(format("%s -top -unit=mb -focus=Leak heap.pb.gz", pprof))->out;
    ASSERT_HAS(top, "Type: inuse_space");
    ASSERT_HAS(top, "accounting for 50MB, 55.56% of 90MB total");
}
END_TEST

START_TEST(text_exports_hold_the_run)
{
    record(late_leak(100));
    ASSERT_HAS(oomen("export run.trace --format perfetto")->out,
               "\"name\":\"static app.Leak.ALL\",\"args\":{\"kept\":");
    const char *stacks = process_must(OOMEN_PATH " export run.trace --format collapsed --at 70s")->out;
    ck_assert_str_eq(stacks, "app.Main.main:7;app.Leak.add:20;byte[] 52428800\n"
                             "app.Main.main:7;app.Cache.load:10;byte[] 41943040\n");
    ASSERT_LACKS(process_must(OOMEN_PATH " export run.trace -f collapsed --bytes grown")->out, "Cache");
    ASSERT_HAS(oomen("export run.trace -f collapsed --owners")->out,
               "static_app.Leak.ALL;app.Main.main:7;app.Leak.add:20;byte[] ");
    const char *owners = oomen("export run.trace -f csv --owners")->out;
    ASSERT_HAS(owners, "at_s,area,owner,kept_bytes\n");
    ASSERT_HAS(owners, format(",heap,\"static app.Leak.ALL\",%.0f\n",
                              json_number_at(oomen_json("report --json run.trace"), "verdict.suspects.0.bytes")));
    const char *csv = process_must(OOMEN_PATH " export run.trace --format csv")->out;
    ASSERT_HAS(csv, "at_s,area,unit,used,committed,limit\n");
    ASSERT_HAS(csv, "\n10.000,heap,bytes,41943040,,104857600\n");

    char *lines = format("%s", process_must(OOMEN_PATH " export run.trace --format jsonl")->out);
    int snapshots = 0;
    for (const char *line = strtok(lines, "\n"); line; line = strtok(NULL, "\n")) {
        const json_t *parsed = json_loads(line, 0, NULL);
        ck_assert_ptr_nonnull(json_at(parsed, "at_us"));
        snapshots += json_at(parsed, "snapshot") != NULL;
    }
    ck_assert_int_eq(snapshots, text_count(csv, "\n") - 1);

    const char *events =
        json_dumps(json_at(oomen_json("export run.trace --format perfetto"), "traceEvents"), JSON_COMPACT);
    ck_assert_int_eq(text_count(events, "\"name\":\"heap\",\"args\":{\"used\":41943040}"), 1);
    ASSERT_HAS(events, "\"ts\":70000000,\"name\":\"heap\",\"args\":{\"used\":94371840}");
    ck_assert_int_eq(text_count(events, "\"name\":\"young\""),
                     json_number_at(oomen_json("report run.trace --json"), "gc.pauses"));
    ASSERT_HAS(events, "\"name\":\"failure: heap\"");
}
END_TEST

START_TEST(awkward_names_stay_text)
{
    struct scenario scenario = late_leak(100);
    scenario.leak_class = AWKWARD;
    const struct outcome outcome = simulate(&scenario);
    const char *const outputs[] = {outcome.warning, outcome.verdict, oomen("report run.trace")->out,
                                   oomen("diff run.trace --from 30s")->out,
                                   oomen("export run.trace -f collapsed")->out};
    for (int i = 0; i < COUNT_OF(outputs); i++) {
        ASSERT_HAS(outputs[i], "订单📦");
        ASSERT_HAS(outputs[i], "=cmd()??[31m");
    }
    ck_assert_int_eq(text_count(outputs[4], " "), text_count(outputs[4], "\n"));
    ck_assert_str_eq(json_text_at(oomen_json("report run.trace --json"), "verdict.suspects.0.class"), AWKWARD);
    ASSERT_LACKS(oomen("report run.trace --html -")->out, "<img");
    model_free(outcome.model);
}
END_TEST

static const struct {
    const char *arguments;
    int status;
    const char *says;
} MISTAKES[] = {
    {"report run.trace --fail-on sometimes", 2, "watch, warning or failure"},
    {"report run.trace --json --html x", 2, "choose one"},
    {"report run.trace --html run.trace", 1, "will not be overwritten"},
    {"report run.trace --html no/such/page.html", 1, "No such file"},
    {"report run.trace --html /dev/full", 1, "No space left"},
    {"report absent.trace", 1, "absent.trace"},
    {"export run.trace", 2, "pprof, collapsed"},
    {"export run.trace --format csv --at 5s", 2, "--at does not apply"},
    {"export run.trace --format pprof --area eden", 2, "heap, direct"},
    {"export run.trace --format pprof -o /dev/full", 1, "No space left"},
    {"export run.trace --format pprof --owners", 2, "--owners does not apply"},
    {"diff run.trace", 2, "two traces"},
};

START_TEST(a_mistake_gets_one_line)
{
    record(late_leak(10));
    const struct process *mistake = oomen(MISTAKES[_i].arguments);
    ck_assert_int_eq(mistake->status, MISTAKES[_i].status);
    ASSERT_HAS(mistake->err, MISTAKES[_i].says);
    ck_assert_int_eq(text_count(mistake->err, "\n"), 1);
    ck_assert_int_eq(oomen("report run.trace")->status, 0);
}
END_TEST

START_TEST(a_kill_while_a_segment_opens_is_still_a_kill)
{
    struct scenario scenario = late_leak(70);
    scenario.maxsize_bytes = 128 * 1024;
    scenario.is_killed = true;
    const struct outcome outcome = simulate(&scenario);
    ck_assert_int_gt(outcome.segments, 1);
    const off_t slot_bytes = (off_t)segment_capacity_for(scenario.maxsize_bytes);
    for (off_t size_bytes = slot_bytes + slot_bytes / 4; size_bytes > slot_bytes; size_bytes -= 32) {
        ck_assert_int_eq(truncate("run.trace", size_bytes), 0);
        struct recording *recording = recording_open("run.trace");
        struct model *model = recording_load(recording, RECORDING_END);
        ck_assert_msg(!report_is_live(recording, model), "cut at %ld", (long)size_bytes);
        model_free(model);
        recording_close(recording);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("report");
    TCase *report = test_case(suite, "report", NULL);
    tcase_add_test(report, json_has_the_verdict_and_its_evidence);
    tcase_add_test(report, a_kill_while_a_segment_opens_is_still_a_kill);
    tcase_add_test(report, text_leads_with_the_verdict);
    tcase_add_loop_test(report, each_moment_has_its_own_verdict_and_status, 0, COUNT_OF(MOMENTS));
    tcase_add_test(report, a_trace_that_stops_is_killed_but_not_blamed_on_memory);
    tcase_add_loop_test(report, the_replayed_verdict_is_the_agents_after_thinning, 0, 2);
    tcase_add_test(report, awkward_names_stay_text);
    tcase_add_loop_test(report, a_mistake_gets_one_line, 0, COUNT_OF(MISTAKES));
    TCase *others = test_case(suite, "diff and export", NULL);
    tcase_add_test(others, diff_names_what_grew_between_moments_and_runs);
    tcase_add_test(others, googles_pprof_reads_the_profile);
    tcase_add_test(others, text_exports_hold_the_run);
    return suite;
}
