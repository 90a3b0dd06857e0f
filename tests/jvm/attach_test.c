/* `oomen attach` and `oomen inspect` on real JVMs: plain, recorded already, unwilling, and in other namespaces. */
#include "tests/support/puppet.h"

#include <stdlib.h>
#include <unistd.h>

static void expect_holder(pid_t pid)
{
    const json_t *answer = oomen_json(format("inspect %d --json", pid));
    ck_assert_str_eq(json_text_at(answer, "classes.0.class"), "byte[]");
    ck_assert_double_eq_tol(json_number_at(answer, "holders.0.bytes"), 16 << 20, 1 << 20);
    ck_assert_str_eq(json_text_at(answer, "holders.0.holder.0"), "static Puppet.KEPT");
}

static void expect_no_litter(pid_t pid)
{
    ck_assert_int_eq(files_matching(format("/proc/%d/root/tmp/.attach_pid%d", pid, pid)), 0);
}

START_TEST(attach_starts_a_recording)
{
    struct process *jvm = puppet_start((struct jvm){.no_agent = true});
    const struct process *attach = oomen(format("attach %d file=late.trace,service=Late", jvm->pid));
    ASSERT_HAS(attach->out, format("is recording to %s/late.trace", getcwd(NULL, 0)));
    expect_no_litter(jvm->pid);
    WAIT_UNTIL(trace_end_s("late.trace") > 0);
    ASSERT_HAS(oomen(format("top %d", jvm->pid))->out, format("Late  pid %d", jvm->pid));
    ASSERT_HAS(oomen(format("attach %d", jvm->pid))->out, "late.trace");
    ck_assert_int_eq(files_matching("*.trace"), 1);

    puppet_do(jvm, "keep 30 30");
    process_send(jvm, "oom");
    ASSERT_HAS(process_finish(jvm)->err, "[oomen] verdict:");
    ASSERT_LACKS(jvm->out, "Full thread dump");
    puppet_expect_leak("late.trace");
}
END_TEST

START_TEST(inspect_names_the_holder_and_starts_no_recording)
{
    struct process *jvm = puppet_start((struct jvm){.no_agent = _i});
    puppet_do(jvm, "keep 16 1000");
    expect_holder(jvm->pid);
    ASSERT_HAS(oomen(format("inspect %d", jvm->pid))->out, "Puppet.KEPT");
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    ck_assert_int_eq(files_matching("*.trace"), !_i);
}
END_TEST

START_TEST(inspect_says_why_it_cannot_walk)
{
    struct process *jvm = puppet_start((struct jvm){.no_agent = true, .flags = "-Xmx64m"});
    ck_assert_int_eq(oomen(format("attach %d file=run.trace,internals=off", jvm->pid))->status, 0);
    const struct process *inspect = oomen(format("inspect %d", jvm->pid));
    ck_assert_int_eq(inspect->status, 1);
    ASSERT_HAS(inspect->err, "internals=off");
    ck_assert_int_eq(process_finish(jvm)->status, 0);
}
END_TEST

START_TEST(what_is_no_jvm_gets_no_signal)
{
    struct process *impostor = process_start("trap 'echo signalled' QUIT; echo ready; read line; echo survived");
    process_wait_for(impostor, "ready");
    const struct process *refused = oomen(format("%s %d", _i ? "attach" : "inspect", impostor->pid));
    ck_assert_int_eq(refused->status, 1);
    ASSERT_HAS(refused->err, "(bash) is not a JVM");
    ck_assert_str_eq(process_finish(impostor)->out, "ready\nsurvived\n");
    ASSERT_HAS(oomen(format("attach %d", impostor->pid))->err, "No such process");
}
END_TEST

START_TEST(a_jvm_that_cannot_listen_gets_no_signal)
{
    struct process *jvm =
        puppet_start((struct jvm){.no_agent = true, .flags = _i ? "-Xrs" : "-XX:+DisableAttachMechanism"});
    const char *socket = format("/tmp/.java_pid%d", jvm->pid);
    if (_i) {
        /* With -Xrs it listens from the start; this is a JVM whose socket has been swept out of /tmp. */
        WAIT_UNTIL(unlink(socket) == 0);
    }
    ASSERT_HAS(oomen(format("attach %d", jvm->pid))->err, _i ? "does not handle SIGQUIT" : "DisableAttachMechanism");
    ck_assert_str_eq(process_finish(jvm)->out, "ready\n");
    ck_assert_int_eq(jvm->status, 0);
}
END_TEST

/* A container in all that matters here: its own pids, its own /tmp, another user, and no sight of our agent. */
START_TEST(a_jvm_in_other_namespaces_gets_a_copy_of_the_agent)
{
    if (getuid() != 0 ||
        process_run("unshare --mount --pid --fork --mount-proc setpriv --reuid 65534 true")->status != 0)
        test_skip("making namespaces needs root");
    const char *hiding_tmp = "unshare --mount sh -c 'mount -t tmpfs none /tmp && cd / && exec \"$@\"' -";
    if (process_run(format("%s setpriv --reuid 65534 '%s' -version", hiding_tmp, jdk_tool("java")))->status != 0)
        test_skip("this JDK is closed to other users, or is in /tmp");
    process_must(format("cp '%s' . && cp -r '%s' classes", AGENT_PATH, jvm_compile(&(struct jvm){.main = "Puppet"})));
    setenv("OOMEN_AGENT", "liboomen.so", 1);
    file_write_text("enter.sh",
                    format("mount -t tmpfs none /tmp && cp -r classes /tmp && chmod -R a+rX /tmp/classes && cd /tmp && "
                           "exec setpriv --reuid 65534 --regid 65534 --clear-groups '%s' -Xmx64m -cp classes Puppet",
                           jdk_tool("java")));
    struct process *container = process_start("exec unshare --mount --pid --kill-child --mount-proc sh enter.sh");
    process_wait_for(container, "ready\n");
    puppet_do(container, "keep 16 1000");
    const pid_t pid =
        (pid_t)strtol(file_read(format("/proc/%d/task/%d/children", container->pid, container->pid), NULL), NULL, 10);

    expect_holder(pid);
    ASSERT_HAS(oomen(format("attach %d file=inside.trace", pid))->out, "is recording to /tmp/inside.trace");
    WAIT_UNTIL(trace_end_s(format("/proc/%d/root/tmp/inside.trace", pid)) > 0);
    ASSERT_HAS(oomen(format("top %d", pid))->out, "Puppet  pid 1 ");
    ck_assert_str_eq(process_must(format("grep -o 'liboomen.*' /proc/%d/maps | sort -u | wc -l", pid))->out, "1\n");
    ck_assert_str_eq(process_must(format("LC_ALL=C ls -A /proc/%d/root/tmp | grep -v hsperfdata", pid))->out,
                     ".java_pid1\nclasses\ninside.trace\n");
    ck_assert_int_eq(process_finish(container)->status, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("attach");
    TCase *protocol = test_case(suite, "protocol", "quick");
    tcase_add_test(protocol, attach_starts_a_recording);
    tcase_add_loop_test(protocol, inspect_names_the_holder_and_starts_no_recording, 0, 2);
    tcase_add_test(protocol, a_jvm_in_other_namespaces_gets_a_copy_of_the_agent);
    TCase *refusals = test_case(suite, "refusals", NULL);
    tcase_add_test(refusals, inspect_says_why_it_cannot_walk);
    tcase_add_loop_test(refusals, what_is_no_jvm_gets_no_signal, 0, 2);
    tcase_add_loop_test(refusals, a_jvm_that_cannot_listen_gets_no_signal, 0, 2);
    return suite;
}
