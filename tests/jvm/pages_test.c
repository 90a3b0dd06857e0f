/* The report page and the collector's list in a real browser. The checks are in tests/browser/. */
#include "tests/support/browser.h"
#include "tests/support/pretender.h"
#include "tests/support/puppet.h"
#include "tests/support/server.h"
#include "tests/support/simulation.h"

#define AWKWARD "订单📦</script><img src=x onerror=alert(1)><!--"

static void make_page(const char *name)
{
    process_must(format("'%s' report run.trace --html %s.html && mv run.trace %s.trace", OOMEN_PATH, name, name));
}

static void write_spellings(void)
{
    json_t *rows = json_array();
    const double edges[] = {0, 999, 1000, 1023, 1024, 10189, 10700, 1048063, 1048064, 999950, 119999999, 120e6};
    uint64_t seed = 1;
    for (int i = 0; i < 100; i++) {
        const double value = i < COUNT_OF(edges) ? edges[i] : (double)random_below(&seed, 1ULL << (i % 42));
        json_array_append_new(rows, json_pack("[fss]", value, text_size(value).text, text_duration(value / 1e6).text));
    }
    json_dump_file(rows, "spellings.json", 0);
}

static void record_puppet(bool runs_out)
{
    struct process *jvm = puppet_start((struct jvm){0});
    puppet_do(jvm, "overflow");
    WAIT_UNTIL(trace_end_s("run.trace") > 0 &&
               json_is_object(json_at(oomen_json("report --json run.trace"), "failures.0.verdict")));
    if (runs_out)
        process_send(jvm, "oom");
    process_finish(jvm);
}

static size_t listed_threads(void)
{
    return json_array_size(json_at(oomen_json("replay --json --at end run.trace"), "threads"));
}

/* A list may be made while they are still starting, but not before two thirds of them have. */
static void record_surge_of_threads(void)
{
    struct process *jvm = puppet_start((struct jvm){0});
    WAIT_UNTIL(trace_end_s("run.trace") > 0 && listed_threads() > 0);
    puppet_do(jvm, "park 400");
    WAIT_UNTIL(listed_threads() >= 100);
    process_finish(jvm);
}

START_TEST(the_report_page_tells_the_truth_and_answers_its_controls)
{
    if (!browser_is_there())
        test_skip("install chromium and npm");
    struct scenario scenario = late_leak(100);
    scenario.leak_class = AWKWARD;
    model_free(simulate(&scenario).model);
    make_page("leak");
    pretender_write("run.trace", (struct pretender_plan){.sinks.maxsize_bytes = 128 << 10}, 4 * 3600);
    make_page("hours");
    record_puppet(false);
    make_page("overflow");
    record_puppet(true);
    make_page("both");
    record_surge_of_threads();
    make_page("surge");
    write_spellings();
    browser_finish(browser_start("report_page.js", ""));
}
END_TEST

static struct pretender *connect_jvm(uint64_t id, const char *service, uint64_t leak_mb_per_s)
{
    struct pretender *pretender =
        pretender_start(&(struct pretender_plan){.sinks = {.collector = SERVER_SOCKET, .token_file = "token"},
                                                 .run_id = id,
                                                 .service = service,
                                                 .leak_bytes_per_s = leak_mb_per_s << 20});
    pretender_run(pretender, 80);
    pretender_drain(pretender);
    return pretender;
}

START_TEST(the_list_stays_true_and_readable)
{
    if (!browser_is_there())
        test_skip("install chromium and npm");
    file_write_text("token", "secret\n");
    const struct server server = server_start(SERVER_SOCKET, "--token-file token");
    connect_jvm(1, "com.example.payments.settlement.reconciliation.NightlyLedgerReconciliationApplication", 10);
    struct pretender *doomed = connect_jvm(2, "zürich-shop", 0);
    for (uint64_t id = 100; id < 130; id++) {
        struct pretender *looping = connect_jvm(id, "looping", 10);
        pretender_fail(looping);
        pretender_stop(looping, true);
    }
    struct process *script = browser_start("list_page.js", format("%s/", server.url));
    process_wait_for(script, "kill the JVM");
    pretender_stop(doomed, false);
    process_wait_for(script, "stop the collector");
    process_kill(server.process, SIGTERM);
    browser_finish(script);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pages");
    tcase_add_test(test_case(suite, "report", NULL), the_report_page_tells_the_truth_and_answers_its_controls);
    tcase_add_test(test_case(suite, "list", NULL), the_list_stays_true_and_readable);
    return suite;
}
