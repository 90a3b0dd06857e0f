/* Build tools and Spark, given too little memory for honest work: more would help, and nothing leaks. They are large,
 * so only ./build.sh test-all fetches them and runs these. */
#include "tests/support/workloads.h"

#include <stdlib.h>

enum { PATIENT_S = 300, CLASSES = 1500, FIELDS = 60 };

static void write_project(void)
{
    jdk_require(17, "Gradle 9");
    if (!getenv("OOMEN_GRADLE"))
        test_skip("OOMEN_GRADLE is not set");
    const char *members = "";
    for (int i = 0; i < FIELDS; i++)
        members = format("%s  private List<String> f%d;\n  public List<String> get%d() { return f%d == null ? new "
                         "ArrayList<>() : f%d; }\n"
                         "  public void set%d(List<String> value) { f%d = value; }\n",
                         members, i, i, i, i, i, i);
    file_write_text("members", members);
    file_write_text("build.gradle", "plugins { id 'java' }\n");
    process_must(format(
        "mkdir -p src/main/java && for i in $(seq %d); do "
        "echo \"import java.util.*; public class Message$i { $(<members) }\" >src/main/java/Message$i.java; done",
        CLASSES));
}

/* Of the JVMs that a command started, the one that failed. */
static const json_t *failed_report(const char *command)
{
    struct process *process =
        process_start(format("JAVA_TOOL_OPTIONS=-agentpath:%s=file=$PWD/run-%%p.trace %s", AGENT_PATH, command));
    ck_assert(process_finish_within(process, PATIENT_S));
    char *paths = format("%s", process_must("ls run-*.trace")->out);
    for (const char *path; (path = strsep(&paths, "\n")) && *path;) {
        const json_t *report = oomen_json(format("report --json %s", path));
        if (json_at(report, "failures.0"))
            return report;
    }
    test_fail("no JVM failed: %s%s", process->out, process->err);
}

static void expect_overload(const json_t *report, const char *area, const char *in_owner)
{
    ck_assert_str_eq(json_text_at(report, "verdict.area"), area);
    ck_assert_str_eq(json_text_at(report, "verdict.pattern"), "overload");
    ck_assert_str_ne(json_text_at(report, "verdict.more_memory"), "buys_time");
    if (in_owner)
        ASSERT_HAS(json_shown(json_at(report, "verdict.suspects.0.holder")), in_owner);
}

START_TEST(javac_with_too_many_sources_is_an_overload)
{
    write_project();
    expect_overload(failed_report(format("'%s' -J-Xmx128m -d classes src/main/java/*.java", jdk_tool("javac"))), "heap",
                    "com.sun.tools.javac");
}
END_TEST

START_TEST(a_gradle_daemon_that_is_too_small_is_an_overload)
{
    write_project();
    file_write_text("gradle.properties",
                    _i ? "org.gradle.jvmargs=-Xmx1100m -XX:MaxMetaspaceSize=48m -XX:+ExitOnOutOfMemoryError\n"
                       : "org.gradle.jvmargs=-Xmx160m -XX:+ExitOnOutOfMemoryError\n");
    const json_t *report = failed_report(format("JAVA_HOME=$(dirname \"$(dirname '%s')\") GRADLE_USER_HOME=$PWD/home "
                                                "\"$OOMEN_GRADLE\" --offline --no-daemon compileJava",
                                                jdk_tool("java")));
    expect_overload(report, _i ? "metaspace" : "heap", NULL);
}
END_TEST

static const struct process *run_spark(const char *job)
{
    struct jvm config = workload("SparkJobs", "-Xmx512m -XX:+UseG1GC");
    config.no_agent = false;
    config.arguments = job;
    struct process *jvm = jvm_start(&config);
    ck_assert(process_finish_within(jvm, PATIENT_S));
    return jvm;
}

START_TEST(a_skewed_spark_job_is_an_overload)
{
    run_spark("skew");
    expect_overload(oomen_json("report --json run.trace"), "heap", "org.apache.spark");
}
END_TEST

START_TEST(a_spark_cache_that_spills_raises_no_alarm)
{
    const struct process *jvm = run_spark("cache");
    ck_assert_msg(jvm->status == 0 && !strstr(jvm->err, "[oomen] warning"), "%s", jvm->err);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("software");
    TCase *all = test_case(suite, "all", NULL);
    tcase_set_timeout(all, 2 * PATIENT_S);
    tcase_add_test(all, javac_with_too_many_sources_is_an_overload);
    tcase_add_loop_test(all, a_gradle_daemon_that_is_too_small_is_an_overload, 0, 2);
    tcase_add_test(all, a_skewed_spark_job_is_an_overload);
    tcase_add_test(all, a_spark_cache_that_spills_raises_no_alarm);
    return suite;
}
