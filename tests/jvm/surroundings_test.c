/* The agent in a process that lacks something, or whose other native code takes liberties. */
#include "tests/support/puppet.h"
#include "tests/support/records.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char FALSE_STATUS[] = "Name:\tjava\nVmSize:\t900000 kB\nVmRSS:\t77777 kB\nThreads:\t4321\n";

/* The mounts are the JVM's own, and go with it. */
static struct process *puppet_start_unshared(const char *namespaces, const char *script, const char *options)
{
    if (getuid() != 0 || process_run(format("unshare --mount %s true", namespaces))->status != 0)
        test_skip("making namespaces needs root");
    const struct jvm jvm = puppet((struct jvm){.options = options});
    file_write_text("enter.sh", format("set -e\n%s\nexec %s", script, jvm_command(&jvm)));
    struct process *process = process_start(format("exec unshare --mount %s bash enter.sh", namespaces));
    process_wait_for(process, "ready\n");
    return process;
}

static void run_out_of_heap(struct process *jvm)
{
    process_send(jvm, "oom");
    ck_assert_int_eq(process_finish(jvm)->status, 1);
    ASSERT_HAS(jvm->err, "[oomen] verdict: heap");
}

static const json_t *last_gauge(const char *area)
{
    return json_find(json_at(record_last("run.trace", "snapshot"), "gauges"), format("\"AREA_%s\"", area));
}

static const char *notes(void)
{
    return json_shown(json_at(record_last("run.trace", "jvm"), "notes"));
}

START_TEST(without_proc_the_process_is_unknown_and_the_heap_is_judged)
{
    /* The launcher itself needs /proc to find its libraries. */
    const char *libraries =
        format("export LD_LIBRARY_PATH=$(dirname \"$(find -L '%s' -name libjli.so | head -n 1)\")", jdk_tool(".."));
    run_out_of_heap(puppet_start_unshared("", format("%s; mount -t tmpfs none /proc", libraries), NULL));
    puppet_expect_leak("run.trace");
    ck_assert_ptr_null(last_gauge("PROCESS"));
    ck_assert_ptr_null(last_gauge("NATIVE"));
    ASSERT_HAS(notes(), "/proc/self/status could not be read");
}
END_TEST

START_TEST(a_status_file_like_gvisors_gives_the_sum_and_no_native_figure)
{
    file_write_text("status", FALSE_STATUS);
    run_out_of_heap(puppet_start_unshared("", "mount --bind status /proc/$$/status", "file=run.trace,limit=4g"));
    ck_assert_double_eq(json_number_at(last_gauge("PROCESS"), "used"), 77777 * 1024.0);
    ck_assert_ptr_null(last_gauge("NATIVE"));
    ASSERT_HAS(notes(), "native memory is unknown");
}
END_TEST

START_TEST(without_a_page_map_the_heap_is_not_taken_for_native_memory)
{
    run_out_of_heap(puppet_start_unshared("", "touch empty; mount --bind empty /proc/$$/pagemap", NULL));
    ck_assert_ptr_nonnull(last_gauge("PROCESS"));
    ck_assert_ptr_null(last_gauge("NATIVE"));
    ASSERT_HAS(notes(), "pagemap could not be read");
}
END_TEST

START_TEST(on_a_read_only_file_system_the_verdict_is_in_the_log)
{
    struct process *jvm =
        puppet_start_unshared("", "mount --bind . .; cd \"$PWD\"; mount -o remount,bind,ro \"$PWD\"", NULL);
    run_out_of_heap(jvm);
    ASSERT_HAS(jvm->err, "Puppet.KEPT");
    ck_assert_int_eq(text_count(jvm->err, "Read-only file system"), 1);
}
END_TEST

static const char *children_of(pid_t pid)
{
    return process_run(format("cat /proc/%d/task/*/children", pid))->out;
}

START_TEST(as_pid_1_the_jvm_is_left_no_zombie)
{
    struct process *container =
        puppet_start_unshared("--pid --kill-child --mount-proc", "", "file=run.trace,holders=off");
    const pid_t pid = (pid_t)strtol(children_of(container->pid), NULL, 10);
    puppet_do(container, "keep 8 1000");
    ASSERT_HAS(oomen(format("inspect %d", pid))->out, "Puppet.KEPT");
    WAIT_UNTIL(!*children_of(pid));
    ck_assert_int_eq(process_finish(container)->status, 0);
}
END_TEST

START_TEST(holders_are_found_under_odd_inheritances)
{
    static const char *const preludes[] = {"trap '' CHLD", "ulimit -n 16", "ulimit -s 512"};
    struct process *jvm = puppet_start((struct jvm){.prelude = preludes[_i]});
    run_out_of_heap(jvm);
    ASSERT_HAS(jvm->err, "Puppet.KEPT");
}
END_TEST

/* The limit is lowered to leave room for none of the helper's two tasks, or for one. The user id is ours alone. */
START_TEST(at_the_limit_on_processes_the_jvm_gets_a_verdict_without_a_walk)
{
    const char *as_user = format("setpriv --reuid %d --regid 65534 --clear-groups", 2000000 + getpid());
    if (getuid() != 0 || process_run(format("%s '%s' -version", as_user, jdk_tool("java")))->status != 0)
        test_skip("this JDK cannot be run as another user");
    process_must(format("cp '%s' . && cp -r '%s' classes && chmod -R a+rwX .", AGENT_PATH,
                        jvm_compile(&(struct jvm){.main = "Puppet"})));
    struct process *jvm = process_start(format("exec %s '%s' -agentpath:$PWD/liboomen.so=file=run.trace -Xmx64m -Xint "
                                               "-XX:+UseSerialGC -XX:-UsePerfData -cp classes Puppet",
                                               as_user, jdk_tool("java")));
    process_wait_for(jvm, "ready\n");
    process_must(format("%s prlimit --pid %d --nproc=%d", as_user, jvm->pid,
                        files_matching(format("/proc/%d/task/*", jvm->pid)) + _i));
    run_out_of_heap(jvm);
    ASSERT_HAS(notes(), "would not start");
}
END_TEST

static struct process *neighbour_start(const char *options, const char *prelude)
{
    struct process *jvm =
        jvm_start(&(struct jvm){.main = "Neighbour", .flags = "-Xmx64m", .options = options, .prelude = prelude});
    process_wait_for(jvm, "ready\n");
    return jvm;
}

START_TEST(a_plugin_keeps_its_own_allocator_beside_a_preloaded_one)
{
    const char *jemalloc = file_matching("/usr/lib/*/libjemalloc.so.2");
    if (!jemalloc)
        test_skip("jemalloc is not installed");
    process_must("cp " NATIVE_DIR "/libplugin.so . && cp libplugin.so liblater.so");
    struct process *jvm = neighbour_start("file=run.trace,audit=on", format("export LD_PRELOAD=%s", jemalloc));
    puppet_do(jvm, "freeInDeepBoundPlugin");
    ck_assert_int_eq(process_finish(jvm)->status, 0);
}
END_TEST

START_TEST(a_forked_child_does_not_keep_a_killed_jvm_running)
{
    ck_assert_int_eq(mkfifo("lifeline", 0600), 0);
    const int lifeline = open("lifeline", O_RDWR | O_CLOEXEC);
    struct process *jvm = neighbour_start(NULL, NULL);
    WAIT_UNTIL(trace_end_s("run.trace") > 0);
    puppet_do(jvm, "forkLastingChild");
    WAIT_UNTIL(file_size("child-runs") == 0);
    process_kill(jvm, SIGKILL);
    WAIT_UNTIL(strcmp(json_text_at(oomen_json("report --json run.trace"), "ending"), "killed") == 0);
    close(lifeline);
}
END_TEST

START_TEST(a_file_that_takes_a_descriptors_number_is_not_read_as_ours)
{
    file_write_text("status", FALSE_STATUS);
    struct process *jvm = neighbour_start(NULL, NULL);
    WAIT_UNTIL(trace_end_s("run.trace") > 0);
    puppet_do(jvm, "takeOverDescriptors");
    ck_assert_int_eq(process_finish(jvm)->status, 0);
    ck_assert_double_lt(json_number_at(last_gauge("THREADS"), "used"), 4321);
    ck_assert_ptr_nonnull(last_gauge("NATIVE"));
}
END_TEST

/* As a vendor might ship it: the one module, with no line numbers, no archive of classes and no symbol table. */
START_TEST(a_stripped_jlink_image_still_gets_holders_and_a_full_code_cache)
{
    if (!has_program("strip") ||
        process_run(format("'%s' -J-XX:TieredStopAtLevel=1 --add-modules java.base --strip-debug --output image && "
                           "strip image/lib/server/libjvm.so && image/bin/java -version",
                           jdk_tool("jlink")))
                ->status != 0)
        test_skip("this JDK cannot make a stripped image that runs");
    const char *java = "exec image/bin/java -agentpath:" AGENT_PATH "=file=run.trace -Xmx64m";
    struct process *jvm =
        process_start(format("%s -cp '%s' Puppet", java, jvm_compile(&(struct jvm){.main = "Puppet"})));
    process_wait_for(jvm, "ready\n");
    run_out_of_heap(jvm);
    puppet_expect_leak("run.trace");
    ASSERT_HAS(jvm->err, "Puppet.KEPT");
    ASSERT_HAS(notes(), "no symbol table");
    ASSERT_LACKS(notes(), "does not read");

    jvm = process_start(
        format("%s -XX:ReservedCodeCacheSize=5m -XX:-UseCodeCacheFlushing -XX:TieredStopAtLevel=1 -cp '%s' QueryEngine",
               java, jvm_compile(&(struct jvm){.sources = "incidents/code-cache-full/*.java"})));
    process_wait_for(jvm, "[oomen] verdict: code cache");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("surroundings");
    TCase *mounts = test_case(suite, "mounts", NULL);
    tcase_add_test(mounts, without_proc_the_process_is_unknown_and_the_heap_is_judged);
    tcase_add_test(mounts, a_status_file_like_gvisors_gives_the_sum_and_no_native_figure);
    tcase_add_test(mounts, without_a_page_map_the_heap_is_not_taken_for_native_memory);
    tcase_add_test(mounts, on_a_read_only_file_system_the_verdict_is_in_the_log);
    tcase_add_test(mounts, as_pid_1_the_jvm_is_left_no_zombie);
    TCase *limits = test_case(suite, "limits", NULL);
    tcase_add_loop_test(limits, holders_are_found_under_odd_inheritances, 0, 3);
    tcase_add_loop_test(limits, at_the_limit_on_processes_the_jvm_gets_a_verdict_without_a_walk, 0, 2);
    TCase *neighbours = test_case(suite, "neighbours", NULL);
    tcase_add_test(neighbours, a_plugin_keeps_its_own_allocator_beside_a_preloaded_one);
    tcase_add_test(neighbours, a_forked_child_does_not_keep_a_killed_jvm_running);
    tcase_add_test(neighbours, a_file_that_takes_a_descriptors_number_is_not_read_as_ours);
    tcase_add_test(test_case(suite, "vendors", NULL), a_stripped_jlink_image_still_gets_holders_and_a_full_code_cache);
    return suite;
}
