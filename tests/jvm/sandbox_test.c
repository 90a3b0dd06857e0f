/* The agent's system calls: it makes only those that docs/safety.md lists, and the sandboxes allow them. */
#include "tests/support/puppet.h"
#include "tests/support/records.h"
#include "tests/support/sandbox.h"
#include "tests/support/server.h"

#include <stdlib.h>

/* The names in the first table under the heading, each between spaces. */
static const char *documented_calls(void)
{
    char *table = strstr(strstr(file_read(SOURCE_DIR "/docs/safety.md", NULL), "## System calls"), "\n|");
    *strstr(table, "\n\n") = '\0';
    const char *calls = " ";
    while (strsep(&table, "`") && table)
        calls = format("%s%s ", calls, strsep(&table, "`"));
    return calls;
}

START_TEST(both_sandboxes_allow_each_documented_call)
{
    /* Docker answers the first with ENOSYS, and libc then uses clone. It allows the second from version 23. */
    const char *refused_by_docker = " clone3 process_vm_readv ";
    char *calls = format("%s", documented_calls());
    ck_assert(!sandbox_allows(_i, "reboot"));
    for (const char *call; (call = strsep(&calls, " "));)
        if (*call && !(_i == SANDBOX_DOCKER && strstr(refused_by_docker, format(" %s ", call))))
            ck_assert_msg(sandbox_allows(_i, call), "%s is not allowed", call);
}
END_TEST

/* Some of these lie on paths that no test is sure to take. */
START_TEST(each_call_that_bypasses_libc_is_documented)
{
    char *names = format("%s", process_must("grep -rhoP '\\bSYS_\\K\\w+' '" SOURCE_DIR "/agent'")->out);
    for (const char *call; (call = strsep(&names, "\n")) && *call;)
        ASSERT_HAS(documented_calls(), format(" %s ", call));
}
END_TEST

static pid_t jvm_pid(const struct process *started)
{
    const long child =
        strtol(file_read(format("/proc/%d/task/%d/children", started->pid, started->pid), NULL), NULL, 10);
    return strstr(started->command, "strace") ? (pid_t)child : started->pid;
}

/* Takes the agent down each of its paths: both sinks, a name to resolve, an earlier trace to set aside, every hook,
 * walks of each kind, an attach, failures and an exit. `wrapper` is a command to run the JVMs under. */
static void tour(const char *wrapper)
{
    const struct server server = server_start("127.0.0.1:0", "");
    const char *options = format("file=run.trace,audit=on,maxsize=128k,termination=last-words,collector=localhost%s",
                                 strrchr(server.address, ':'));
    const struct jvm leak =
        puppet((struct jvm){.options = options, .flags = "-Xmx64m -XX:+UseG1GC -XX:+ExitOnOutOfMemoryError"});
    struct process *jvm = process_start(format("exec %s %s", wrapper, jvm_command(&leak)));
    process_wait_for(jvm, "ready\n");
    puppet_do(jvm, "keep 16 1000");
    puppet_do(jvm, "overflow");
    puppet_do(jvm, "threads");
    ASSERT_HAS(oomen(format("inspect %d", jvm_pid(jvm)))->out, "Puppet.KEPT");
    process_send(jvm, "oom");
    ck_assert_int_eq(process_finish(jvm)->status, 3);
    ASSERT_HAS(json_shown(record_last("run.trace", "walk")), "Puppet.KEPT");
    ck_assert_double_gt(json_number_at(record_last("run.trace", "snapshot"), "heap_resident_bytes"), 32 * MB);

    const struct jvm direct = {
        .main = "Failures", .options = options, .flags = "-Xmx64m -XX:MaxDirectMemorySize=8m", .arguments = "direct"};
    jvm = process_run(format("exec %s %s", wrapper, jvm_command(&direct)));
    ck_assert_int_eq(jvm->status, 1);
    ASSERT_HAS(jvm->err, "[oomen] verdict: direct");
}

START_TEST(a_jvm_gets_the_full_service_in_a_sandbox)
{
    jvm_compile(&(struct jvm){.main = "Puppet"});
    sandbox_enter(_i);
    tour("");
}
END_TEST

/* strace follows each call with its stack. A call is the agent's if nothing but libc and libunwind lies between. */
static const char *calls_of_agent(char *log)
{
    const char *calls = " ";
    const char *call = NULL;
    for (char *line; (line = strsep(&log, "\n"));) {
        if (strncmp(line, " > ", 3) != 0) {
            line += strspn(line, "0123456789 ");
            line += strncmp(line, "<... ", 5) == 0 ? 5 : 0;
            call = format("%.*s", (int)strcspn(line, "( "), line);
        } else if (call && !strstr(line, "/libc.so") && !strstr(line, "/ld-linux") && !strstr(line, "/libunwind")) {
            if (strstr(line, "/liboomen.so") && !strstr(calls, format(" %s ", call)))
                calls = format("%s%s ", calls, call);
            call = NULL;
        }
    }
    return calls;
}

/* One call of the helper process and one of the recorder are taken off the list, to show that both are watched. */
START_TEST(the_agent_makes_no_call_that_is_not_documented)
{
    if (process_run("strace -f -k --seccomp-bpf -e trace=none true")->status != 0)
        test_skip("there is no strace here that can show stacks");
    const char *unwatched = "";
    char *calls = format("%s", documented_calls());
    for (const char *call; (call = strsep(&calls, " "));)
        if (*call && strcmp(call, "getppid") != 0 && strcmp(call, "fchmod") != 0)
            unwatched = format("%s%s?%s", unwatched, *unwatched ? "," : "", call);
    tour(format("strace -f -k -qq --seccomp-bpf -A -o calls.log -e signal=none -e 'trace=!%s'", unwatched));
    const char *seen = calls_of_agent(file_read("calls.log", NULL));
    ck_assert_msg(strcmp(seen, " getppid fchmod ") == 0 || strcmp(seen, " fchmod getppid ") == 0, "it called%s", seen);
}
END_TEST

START_TEST(a_refused_call_leaves_a_figure_unknown)
{
    jvm_compile(&(struct jvm){.main = "Puppet"});
    sandbox_refuse("process_vm_readv");
    struct process *jvm = puppet_start((struct jvm){0});
    process_send(jvm, "oom");
    ck_assert_int_eq(process_finish(jvm)->status, 1);
    puppet_expect_leak("run.trace");
    ASSERT_LACKS(json_shown(records_of("run.trace", "threads")), "\"stack_size_bytes\":0");
    ASSERT_HAS(json_shown(records_of("run.trace", "failure")), "request_class");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sandbox");
    TCase *list = test_case(suite, "list", NULL);
    tcase_add_loop_test(list, both_sandboxes_allow_each_documented_call, 0, SANDBOX_COUNT);
    tcase_add_test(list, each_call_that_bypasses_libc_is_documented);
    TCase *filters = test_case(suite, "filters", NULL);
    tcase_add_loop_test(filters, a_jvm_gets_the_full_service_in_a_sandbox, 0, SANDBOX_COUNT);
    tcase_add_test(filters, a_refused_call_leaves_a_figure_unknown);
    tcase_add_test(test_case(suite, "tracing", NULL), the_agent_makes_no_call_that_is_not_documented);
    return suite;
}
