/* `oomen run` around real JVMs. */
#include "tests/support/puppet.h"

static const char *java_command(void)
{
    const struct jvm jvm = puppet((struct jvm){.no_agent = true});
    return jvm_command(&jvm);
}

static struct process *start(const char *command)
{
    struct process *process = oomen_start(format("run -o 'file=my run.trace' %s", command));
    process_wait_for(process, "ready\n");
    WAIT_UNTIL(trace_end_s("my run.trace") > 0);
    /* oomen run looks for the trace only now and then. */
    WAIT_UNTIL(strstr(process_run(format("readlink /proc/%d/fd/*", process->pid))->out, "/my run.trace\n"));
    return process;
}

static const json_t *report(void)
{
    return oomen_json("report --json 'my run.trace'");
}

START_TEST(input_output_and_the_status_pass_through)
{
    struct process *process = start(java_command());
    process_send(process, "exit 42");
    ck_assert_int_eq(process_finish(process)->status, 42);
    ck_assert_str_eq(process->out, "ready\n");
    ASSERT_LACKS(process->err, "oomen: ");
    ck_assert_str_eq(json_text_at(report(), "ending"), "exit");
    ASSERT_HAS(oomen("export --format jsonl 'my run.trace'")->out, "\"exit_status\":42");
}
END_TEST

START_TEST(signals_reach_the_jvm)
{
    struct process *process = start(java_command());
    kill(process->pid, SIGQUIT);
    process_wait_for(process, "Full thread dump");
    ck_assert_int_eq(process_kill(process, SIGTERM)->status, 128 + SIGTERM);
    ck_assert_str_eq(json_text_at(report(), "ending"), "exit");
}
END_TEST

START_TEST(a_killed_jvm_is_reported)
{
    struct process *process = start(java_command());
    kill((pid_t)json_number_at(report(), "jvm.pid"), SIGKILL);
    WAIT_UNTIL(process_has_ended(process));
    ck_assert_int_eq(process->status, 128 + SIGKILL);
    ASSERT_HAS(process->err, "the JVM was killed by signal 9");
    ASSERT_HAS(process->err, "Verdict:");
    ck_assert_str_eq(process->out, "ready\n");
    ck_assert_str_eq(json_text_at(report(), "ending"), "killed");
}
END_TEST

START_TEST(a_start_script_gets_the_agent_from_the_environment)
{
    file_write_text("start.sh", format("exec %s\n", java_command()));
    ck_assert_int_eq(process_finish(start("sh start.sh"))->status, 0);
    ck_assert_str_eq(json_text_at(report(), "jvm.service"), "Puppet");
}
END_TEST

START_TEST(a_jvm_that_dumps_a_cds_archive_starts_and_is_recorded)
{
    jdk_require(17, "dynamic CDS archives");
    const struct jvm jvm = puppet((struct jvm){.no_agent = true});
    process_must(format("'%s' cfe app.jar Puppet -C '%s' .", jdk_tool("jar"), jvm_compile(&jvm)));
    const char *java = format("'%s' -Xmx64m", jdk_tool("java"));
    file_write_text("flags", "-XX:ArchiveClassesAtExit=app.jsa\n");
    file_write_text("start.sh", format("exec %s -XX:ArchiveClassesAtExit=app.jsa -jar app.jar\n", java));
    const char *const commands[] = {format("%s -XX:ArchiveClassesAtExit=app.jsa -jar app.jar", java),
                                    format("%s @flags -jar app.jar", java), "sh start.sh"};
    struct process *process = start(commands[_i]);
    ck_assert_int_eq(process_finish(process)->status, 0);
    ck_assert_str_eq(json_text_at(report(), "ending"), "exit");
    ck_assert_int_gt(file_size("app.jsa"), 0);
}
END_TEST

START_TEST(a_missing_program_or_agent_gets_one_line)
{
    ck_assert_str_eq(oomen("run ./java")->err, "oomen: cannot run ./java: No such file or directory\n");
    const struct process *moved = process_run(format("cp '%s' . && ./oomen run java -version", OOMEN_PATH));
    ck_assert_int_eq(moved->status, 1);
    ASSERT_HAS(moved->err, "set OOMEN_AGENT");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("run");
    TCase *tests = test_case(suite, "run", NULL);
    tcase_add_test(tests, input_output_and_the_status_pass_through);
    tcase_add_test(tests, signals_reach_the_jvm);
    tcase_add_test(tests, a_killed_jvm_is_reported);
    tcase_add_loop_test(test_case(suite, "cds", "quick"), a_jvm_that_dumps_a_cds_archive_starts_and_is_recorded, 0, 3);
    tcase_add_test(tests, a_missing_program_or_agent_gets_one_line);
    tcase_add_test(tests, a_start_script_gets_the_agent_from_the_environment);
    return suite;
}
