/* The shipped alert rules and dashboard, in a real Prometheus that scrapes a real collector of a real, leaking JVM. */
#include "collector/server/metrics.h"
#include "tests/support/puppet.h"
#include "tests/support/server.h"

#define RULES SOURCE_DIR "/packaging/prometheus-rules.yml"

static struct server start_prometheus(const struct server *collector)
{
    file_write_text("prometheus.yml",
                    format("global: {scrape_interval: 500ms, evaluation_interval: 250ms}\n"
                           "rule_files: ['" RULES "']\n"
                           "scrape_configs:\n"
                           "  - job_name: oomen\n"
                           "    authorization: {credentials_file: token}\n"
                           "    static_configs: [{targets: ['%s'], labels: {service: as-the-operator-sets-it}}]\n",
                           collector->url + strlen("http://")));
    struct process *process = process_start("exec prometheus --config.file=prometheus.yml --storage.tsdb.path=data "
                                            "--web.listen-address=127.0.0.1:0");
    process_wait_for(process, "Server is ready to receive web requests");
    process_wait_for(process, "TLS is disabled");
    const char *address = strstr(strstr(process_err(process), "Listening on"), "127.0.0.1:");
    return (struct server){.process = process, .url = format("http://%.*s", (int)strcspn(address, " \n"), address)};
}

static bool is_firing(const struct server *prometheus, const char *name)
{
    const json_t *alerts = json_at(server_get_json(prometheus, "/api/v1/alerts"), "data.alerts");
    for (size_t i = 0; i < json_array_size(alerts); i++) {
        const json_t *alert = json_array_get(alerts, i);
        if (strcmp(json_text_at(alert, "labels.alertname"), name) == 0 &&
            strcmp(json_text_at(alert, "state"), "firing") == 0)
            return strstr(json_text_at(alert, "annotations.summary"), "Puppet on ") &&
                   strstr(json_text_at(alert, "annotations.report"), "https://oomen.example.com/jvm/") &&
                   !strcmp(json_text_at(alert, "labels.app_io_team"), "pay") &&
                   !strcmp(json_text_at(alert, "labels.area"), "heap");
    }
    sleep_ms(200);
    return false;
}

static void await_answer(const struct server *prometheus, const char *query)
{
    file_write_text("query", query);
    process_must("sed -i 's/$jvm/Puppet/g; s/$__rate_interval/1m/g' query");
    WAIT_UNTIL(strstr(server_get(prometheus, "/api/v1/query", "--data-urlencode query@query"), "\"value\":["));
}

/* Every query of the dashboard must give something for a JVM that is leaking. */
static void check_dashboard(const struct server *prometheus)
{
    const json_t *dashboard = json_load_file(SOURCE_DIR "/packaging/grafana-dashboard.json", 0, NULL);
    const json_t *panels = json_at(dashboard, "panels");
    ck_assert_uint_gt(json_array_size(panels), 0);
    for (size_t i = 0; i < json_array_size(panels); i++)
        for (size_t target = 0; json_at(panels, format("%zu.targets.%zu", i, target)); target++)
            await_answer(prometheus, json_text_at(panels, format("%zu.targets.%zu.expr", i, target)));
    const json_t *variables = json_at(dashboard, "templating.list");
    for (size_t i = 0; i < json_array_size(variables); i++) {
        char series[64];
        char label[64];
        if (sscanf(json_text_at(variables, format("%zu.query", i)), "label_values(%63[^,], %63[^)]", series, label) ==
            2)
            await_answer(prometheus, format("%s{%s!=''}", series, label));
    }
}

static bool is_warning(const struct server *collector)
{
    const char *list = server_get(collector, "/jvms.json", "-u any:secret");
    return strstr(list, "\"state\": \"warning\"") != NULL;
}

START_TEST(the_alert_fires_before_the_jvm_fails)
{
    if (!has_program("prometheus") || !has_program("promtool"))
        test_skip("prometheus is not installed");
    process_must("promtool test rules '" SOURCE_DIR "/tests/fixtures/rules_test.yml'");
    file_write_text("token", "secret\n");
    const struct server collector = server_start(SERVER_SOCKET, "--token-file token --url https://oomen.example.com/");
    const struct server prometheus = start_prometheus(&collector);
    struct process *jvm = puppet_start(
        (struct jvm){.options = "collector=" SERVER_SOCKET ",tokenfile=token,label=app.io/team:pay,label=area:eu",
                     .flags = "-Xmx128m -XX:+UseG1GC"});
    ck_assert(!is_firing(&prometheus, "JvmMemoryRunningOut"));

    /* The JVM is held at its warning, so that Prometheus may take as long as it likes to see it. */
    puppet_do(jvm, "keep 80 10");
    process_send(jvm, "keep 32 3");
    WAIT_UNTIL((sleep_ms(100), is_warning(&collector)));
    kill(jvm->pid, SIGSTOP);
    WAIT_UNTIL(is_firing(&prometheus, "JvmMemoryRunningOut"));
    ASSERT_LACKS(process_err(jvm), "OutOfMemoryError");
    server_get(&collector, "/metrics", "-u any:secret -o metrics");
    ASSERT_HAS(file_read("metrics", NULL), "oomen_memory_used_bytes{service=\"Puppet\"");
    ASSERT_HAS(file_read("metrics", NULL), "label_area=\"eu\"");
    ck_assert_int_le(text_count(file_read("metrics", NULL), "jvm=\"Puppet\""), METRICS_MAX_SERIES);
    process_must("promtool check metrics <metrics");
    check_dashboard(&prometheus);
    WAIT_UNTIL(strstr(server_get(&prometheus, "/api/v1/alerts", ""), "is running out of heap: static Puppet.KEPT, "));

    kill(jvm->pid, SIGCONT);
    process_send(jvm, "oom");
    ASSERT_HAS(process_finish(jvm)->err, "OutOfMemoryError");
    WAIT_UNTIL(is_firing(&prometheus, "JvmMemoryRanOut"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("prometheus");
    tcase_add_test(test_case(suite, "prometheus", NULL), the_alert_fires_before_the_jvm_fails);
    return suite;
}
