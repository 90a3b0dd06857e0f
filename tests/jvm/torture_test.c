/* Whatever the JVM does, it is not harmed by an agent that has every hook armed and keeps walking its heap. */
#include "tests/support/puppet.h"
#include "tests/support/records.h"

#include <stdio.h>
#include <stdlib.h>

enum { OWN_STATUS = 7 };

static const char AUDIT[] = "file=run.trace,audit=on,interval=32k,limit=8g";

static struct process *start(const struct jvm *jvm)
{
    struct process *process = jvm_start(jvm);
    process_wait_for(process, "ready\n");
    return process;
}

/* With or without an agent, JDK 8's G1 can hang if a marking cycle begins as it exits. So there it gets none. */
static struct jvm torture(const char *flags, int idle_threads)
{
    if (jdk_version() < 11)
        flags = format("-XX:InitiatingHeapOccupancyPercent=100 -XX:MetaspaceSize=96m %s", flags);
    return (struct jvm){.main = "Torture",
                        .arguments = format("%d %d", idle_threads, OWN_STATUS),
                        .flags =
                            format("-Xms16m -Xmx160m -XX:MaxMetaspaceSize=96m -XX:MaxDirectMemorySize=16m %s", flags),
                        .options = AUDIT};
}

static struct process *torture_start(const char *flags, int idle_threads)
{
    const struct jvm jvm = torture(flags, idle_threads);
    return start(&jvm);
}

static struct process *extremes_start(const char *flags)
{
    return start(&(struct jvm){.main = "Extremes", .flags = flags, .options = AUDIT});
}

/* Torture is its own Java agent, so that it can redefine itself. */
static const char *with_java_agent(const char *flags)
{
    file_write_text("manifest", "Premain-Class: Torture\nCan-Redefine-Classes: true\n");
    process_must(format("'%s' -J-XX:TieredStopAtLevel=1 cfm agent.jar manifest", jdk_tool("jar")));
    return format("-javaagent:agent.jar %s", flags);
}

static void expect_unharmed(struct process *jvm, int status)
{
    process_finish(jvm);
    const char *crash = file_matching("hs_err_pid*.log");
    ck_assert_msg(!crash, "%.3000s", file_read(crash, NULL));
    ck_assert_msg(jvm->status == status, "status %d: %.2000s%.1000s", jvm->status, jvm->err, jvm->out);
    const json_t *report = oomen_json("report --json run.trace");
    ASSERT_LACKS(json_shown(json_at(report, "notes")), "does not read");
    ck_assert_str_eq(json_text_at(report, "ending"), "exit");
    ASSERT_HAS(jvm->err, " 0 differed");
}

/* ZGC may never stop moving objects for long enough. */
static bool is_answered(const struct process *jvm, int gc)
{
    const struct process *inspection = oomen(format("inspect %d --json", (int)jvm->pid));
    static const char *const excuses[] = {"moved", "moving", "changed", "in time"};
    bool is_excused = jdk_version() < 17 && strstr(inspection->err, "could not be walked");
    for (int i = 0; i < COUNT_OF(excuses); i++)
        is_excused |= strstr(inspection->err, excuses[i]) != NULL;
    return inspection->status == 0 || (gc == GC_Z && is_excused);
}

/* On a busy machine collections may spoil every walk. The JVM is then calmed, to show that one can succeed. */
static void inspect(const struct process *jvm, int rounds, int gc)
{
    int answers = 0;
    for (int round = 0; round < rounds; round++)
        answers += is_answered(jvm, gc);
    if (answers == 0)
        process_send(jvm, "c");
    WAIT_UNTIL(answers > 0 || is_answered(jvm, gc));
}

START_TEST(walks_and_samples_in_a_storm_leave_the_jvm_unharmed)
{
    struct process *jvm = torture_start(with_java_agent(jdk_gc_flags(_i)), 20);
    process_wait_for(jvm, "redefined");
    inspect(jvm, test_rounds(4, 100), _i);
    expect_unharmed(jvm, OWN_STATUS);
}
END_TEST

START_TEST(every_decoded_stack_agrees_with_jvmti)
{
    jdk_require(11, "allocation sampler");
    struct process *jvm = torture_start(with_java_agent(jdk_gc_flags(_i)), 0);
    process_wait_for(jvm, "redefined");
    if (_i != GC_Z || jdk_version() > 11)
        process_wait_for(jvm, "unloaded");
    for (int stacks = 10000; stacks <= test_rounds(20000, 100000); stacks += 10000)
        WAIT_UNTIL(strstr(process_err(jvm), "1 differed") || process_has_ended(jvm) ||
                   text_count(process_err(jvm), "audit:") >= stacks / 10000);
    expect_unharmed(jvm, OWN_STATUS);
    const char *counts = jvm->err;
    while (strstr(counts + 1, "audit:"))
        counts = strstr(counts + 1, "audit:");
    ck_assert_int_ge(strtol(counts + strlen("audit:"), NULL, 10), test_rounds(20000, 100000));
    printf("JDK %d, %s, %d redefinitions: %.*s\n", jdk_version(), GC_NAMES[_i], text_count(jvm->out, "redefined"),
           (int)strcspn(counts, "\n"), counts);
}
END_TEST

START_TEST(jni_checking_finds_nothing_to_say)
{
    struct process *jvm = torture_start("-Xcheck:jni -XX:+UseG1GC", 100);
    process_wait_for(jvm, "refused\n");
    oomen(format("inspect %d", (int)jvm->pid));
    expect_unharmed(jvm, OWN_STATUS);
    const char *said = format("%s%s", jvm->out, jvm->err);
    /* JDK 8's launcher draws a warning by itself for each argument. */
    ck_assert_int_eq(text_count(said, "WARNING in native"), jdk_version() < 11 ? 2 : 0);
    ASSERT_LACKS(said, "JNI local refs");
    ASSERT_LACKS(said, "handler");
}
END_TEST

START_TEST(two_thousand_threads_are_recorded)
{
    const int gc = (GC_G1 + _i) % GC_COUNT;
    struct process *jvm = torture_start(jdk_gc_flags(gc), 2000);
    process_wait_for(jvm, "refused\n");
    inspect(jvm, test_rounds(1, 5), gc);
    expect_unharmed(jvm, OWN_STATUS);
    const json_t *threads = record_last("run.trace", "threads");
    ck_assert_double_gt((double)json_array_size(json_at(threads, "threads")) + json_number_at(threads, "omitted"),
                        2000);
}
END_TEST

START_TEST(a_crowd_of_virtual_threads_is_sampled_and_walked)
{
    jdk_require(21, "virtual threads");
    const int gc = (GC_G1 + _i) % GC_COUNT;
    struct process *jvm = extremes_start(format("-Xmx%dm %s", test_rounds(256, 4096), jdk_gc_flags(gc)));
    puppet_do(jvm, format("park %d", test_rounds(20000, 1000000)));
    inspect(jvm, 1, gc);
    WAIT_UNTIL(strstr(oomen("report --json run.trace")->out, "Extremes.lambda$park"));
    process_send(jvm, "release");
    ck_assert(process_finish_within(jvm, PATIENCE_S * test_rounds(1, 10)));
    expect_unharmed(jvm, 0);
}
END_TEST

START_TEST(a_heap_that_fails_to_evacuate_and_then_shrinks_is_walked)
{
    const int gc = (GC_G1 + _i) % GC_COUNT;
    const char *log = jdk_version() < 11 ? "-XX:+PrintGCDetails" : "-Xlog:gc";
    /* The attach listener could not be started in a full heap. */
    struct process *jvm = extremes_start(
        format("-Xms8m -Xmx64m -XX:MinHeapFreeRatio=40 -XX:MaxHeapFreeRatio=70 -XX:+StartAttachListener %s %s", log,
               jdk_gc_flags(gc)));
    for (int round = 0; round < test_rounds(3, 30); round++) {
        process_send(jvm, format("breathe %d", round));
        oomen(format("inspect %d", (int)jvm->pid));
        process_wait_for(jvm, format("done breathe %d\n", round));
    }
    inspect(jvm, 1, gc);
    expect_unharmed(jvm, 0);
    if (gc == GC_G1) {
        ASSERT_HAS(jvm->out, jdk_version() < 21 ? "o-space exhausted" : "Evacuation Failure");
        ASSERT_HAS(jvm->out, "shrank");
    }
}
END_TEST

START_TEST(an_exit_in_the_middle_of_a_storm_keeps_its_status)
{
    enum { BY_EXIT, BY_HALT, BY_RETURN, BY_SIGNAL, WAY_COUNT };
    static const int statuses[WAY_COUNT] = {OWN_STATUS, OWN_STATUS, 0, 128 + SIGTERM};
    const int way = _i % WAY_COUNT;
    uint64_t seed = (uint64_t)_i;
    struct process *jvm = torture_start(jdk_gc_flags(jdk_has_gc(_i % GC_COUNT) ? _i % GC_COUNT : GC_G1), 0);
    sleep_ms((unsigned)random_below(&seed, 400));
    if (way == BY_SIGNAL)
        process_kill(jvm, SIGTERM);
    else if (way != BY_EXIT)
        process_send(jvm, way == BY_HALT ? "h" : "r");
    expect_unharmed(jvm, statuses[way]);
}
END_TEST

START_TEST(a_library_may_call_malloc_where_the_loader_is_locked)
{
    struct process *jvm = extremes_start("-Xmx64m");
    puppet_do(jvm, _i ? "fork" : "loader");
    expect_unharmed(jvm, 0);
}
END_TEST

START_TEST(the_agent_may_be_attached_in_the_middle_of_a_storm)
{
    const int gc = (GC_G1 + _i) % GC_COUNT;
    struct jvm plain = torture(jdk_gc_flags(gc), 20);
    plain.no_agent = true;
    struct process *jvm = start(&plain);
    ck_assert_int_eq(oomen(format("attach %d %s", (int)jvm->pid, AUDIT))->status, 0);
    const int refused = text_count(process_out(jvm), "refused\n");
    WAIT_UNTIL(text_count(process_out(jvm), "refused\n") > refused);
    inspect(jvm, 1, gc);
    expect_unharmed(jvm, OWN_STATUS);
}
END_TEST

/* Sends a command, and waits for one more of the answer than there was. */
static void debug(struct process *debugger, const char *command, const char *answer)
{
    const int before = text_count(process_out(debugger), answer);
    process_send(debugger, command);
    WAIT_UNTIL(text_count(process_out(debugger), answer) > before);
}

/* A debugger suspends the agent's Java thread with the rest, and moves the others into the interpreter. */
START_TEST(a_debugger_may_break_step_and_suspend)
{
    struct process *jvm =
        torture_start("-XX:+UseG1GC -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0", 0);
    process_wait_for(jvm, "at address: ");
    const long port = strtol(strstr(process_out(jvm), "at address: ") + strlen("at address: "), NULL, 10);
    struct process *debugger = process_start(
        format("exec '%s' -J-XX:TieredStopAtLevel=1 -J-Duser.home=. -attach 127.0.0.1:%ld", jdk_tool("jdb"), port));
    process_wait_for(debugger, "Initializing jdb");
    debug(debugger, "stop in Torture.load", "loaders[1]");
    debug(debugger, "next", "Step completed");
    const double stopped_s = trace_end_s("run.trace");
    WAIT_UNTIL(trace_end_s("run.trace") > stopped_s);
    debug(debugger, "clear Torture.load", "Removed");
    process_send(debugger, "cont");
    inspect(jvm, 1, GC_G1);
    expect_unharmed(jvm, OWN_STATUS);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("torture");
    TCase *quick = test_case(suite, "storms", "quick");
    tcase_add_loop_test(quick, walks_and_samples_in_a_storm_leave_the_jvm_unharmed, 0, GC_COUNT);
    tcase_add_test(quick, jni_checking_finds_nothing_to_say);
    tcase_add_loop_test(test_case(suite, "stacks", "quick"), every_decoded_stack_agrees_with_jvmti,
                        test_rounds(GC_G1, 0), test_rounds(GC_G1 + 1, GC_COUNT));
    /* The short forms of these run under G1 alone. */
    const int collectors = test_rounds(1, GC_COUNT);
    tcase_add_loop_test(test_case(suite, "virtual threads", "quick"), a_crowd_of_virtual_threads_is_sampled_and_walked,
                        0, collectors);
    TCase *extremes = test_case(suite, "extremes", NULL);
    tcase_add_loop_test(extremes, two_thousand_threads_are_recorded, 0, collectors);
    tcase_add_loop_test(extremes, a_heap_that_fails_to_evacuate_and_then_shrinks_is_walked, 0, collectors);
    tcase_add_loop_test(test_case(suite, "late", NULL), the_agent_may_be_attached_in_the_middle_of_a_storm, 0,
                        test_rounds(1, 4 * GC_COUNT));
    TCase *company = test_case(suite, "company", NULL);
    tcase_add_loop_test(company, a_library_may_call_malloc_where_the_loader_is_locked, 0, 2);
    tcase_add_test(company, a_debugger_may_break_step_and_suspend);
    tcase_add_loop_test(test_case(suite, "exits", NULL), an_exit_in_the_middle_of_a_storm_keeps_its_status, 0,
                        test_rounds(5, 200));
    return suite;
}
