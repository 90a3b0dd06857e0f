/* The walk names each kind of root, and the right owner, in a JVM that had no agent until it was inspected. */
#include "tests/support/records.h"

#include <stdlib.h>

static struct process *start_holding(const char *ways, const char *flags)
{
    struct process *jvm = jvm_start(&(struct jvm){
        .main = "Holders", .arguments = ways, .flags = format("-Xms512m -Xmx512m %s", flags), .no_agent = true});
    process_wait_for(jvm, "ready");
    return jvm;
}

static const json_t *inspect(const struct process *jvm)
{
    return oomen_json(format("inspect %d --json", (int)jvm->pid));
}

/* The largest holder of a class must have this size, unless that is 0, and a path with these steps in this order. */
static const json_t *expect_holder(const json_t *answer, const char *class_name, double bytes, const char *steps)
{
    const json_t *holder = json_find(json_at(answer, "holders"), format("\"class\":\"%s\"", class_name));
    ck_assert_msg(holder, "nothing holds %s in %s", class_name, json_shown(json_at(answer, "holders")));
    const char *path = json_shown(json_at(holder, "holder"));
    char *wanted = format("%s", steps);
    for (const char *step, *rest = path; (step = strsep(&wanted, ">"));)
        ck_assert_msg((rest = strstr(rest, step)), "%s is not held by %s but by %s", class_name, steps, path);
    if (bytes > 0)
        ASSERT_NEAR(json_number_at(holder, "bytes"), bytes, bytes / 20);
    return holder;
}

static void expect_every_root(const char *flags)
{
    struct process *jvm = start_holding("finalizers static thread-local local jni chain", flags);
    const json_t *answer = inspect(jvm);
    expect_holder(answer, "long[]", 8 * MB,
                  "[\"static Holders.SESSIONS\">HashMap.table>Holders$Session.attributes>HashMap.table>Node.value");
    expect_holder(answer, "short[]", 8 * MB, "[\"thread-local Holders.NOTES\",\"java.util.ArrayList.elementData\"]");
    expect_holder(answer, "int[]", 8 * MB,
                  "[\"local in Holders.> on thread keeper\",\"java.util.ArrayList.elementData\"]");
    expect_holder(answer, "double[]", 8 * MB, "[\"JNI global\"]");
    /* The backlog is on two lists, the unfinalized and the queue, which may share it between them. */
    ASSERT_NEAR(json_number_at(json_find(json_at(answer, "classes"), "\"char[]\""), "bytes"), 8 * MB, MB / 2);
    expect_holder(answer, "char[]", 0, "java.lang.ref.Finalizer.>Reference.referent>Holders$Slow.body");
    const json_t *chain = json_find(json_at(answer, "holders"), "Holders$Link");
    ck_assert_str_eq(json_shown(json_at(chain, "holder")), "[\"static Holders.newest\"]");
    ASSERT_NEAR(json_number_at(json_find(json_at(answer, "classes"), "Holders$Link"), "objects"), 1000000, 0);
    ck_assert_double_gt(json_number_at(answer, "coverage"), 0.999);
    ck_assert_int_eq(process_finish(jvm)->status, 0);
}

START_TEST(every_kind_of_root_is_named_under_each_collector)
{
    if (_i == GC_Z)
        jdk_require(17, "ZGC whose references can be followed");
    expect_every_root(jdk_gc_flags(_i));
}
END_TEST

/* Few of the references to what ZGC has just moved are corrected yet. JDK 21 has a ZGC of each kind. */
START_TEST(what_zgc_has_moved_is_followed)
{
    jdk_require(17, "ZGC whose references can be followed");
    const char *flags = format("%s %s", jdk_gc_flags(GC_Z), _i && jdk_version() == 21 ? "-XX:+ZGenerational" : "");
    const json_t *answer = inspect(start_holding(_i ? "sparse-old" : "sparse", flags));
    ASSERT_NEAR(json_number_at(expect_holder(answer, "float[]", 0, "static Holders.SURVIVORS"), "objects"), 20000, 0);
    ck_assert_double_gt(json_number_at(answer, "coverage"), 0.999);
}
END_TEST

START_TEST(every_kind_of_root_is_named_in_other_formats)
{
    if (_i == 1)
        jdk_require(25, "compact headers");
    expect_every_root(_i == 1 ? "-XX:+UseCompactObjectHeaders" : "-XX:-UseCompressedOops");
}
END_TEST

START_TEST(a_virtual_threads_stack_is_a_holder)
{
    jdk_require(21, "virtual threads");
    expect_holder(inspect(start_holding("virtual", jdk_gc_flags(_i))), "int[]", 8 * MB, "Continuation.tail><stack>");
}
END_TEST

START_TEST(what_references_alone_hold_is_counted_apart)
{
    const json_t *answer = inspect(start_holding("references", "-XX:+UseSerialGC"));
    ck_assert_ptr_null(json_find(json_at(answer, "holders"), "boolean[]"));
    ASSERT_NEAR(json_number_at(answer, "soft_bytes"), 8 * MB, MB / 2);
    ASSERT_NEAR(json_number_at(answer, "weak_bytes"), 4 * MB, MB / 2);
}
END_TEST

START_TEST(of_two_fields_the_owner_is_what_holds_both)
{
    const json_t *holder =
        expect_holder(inspect(start_holding("two-fields", "")), "float[]", 8 * MB, "static Holders.directory");
    ASSERT_NEAR(json_number_at(holder, "retained_bytes"), 8.2 * MB, MB / 2);
    ASSERT_HAS(json_shown(holder), "Holders$Directory.byAge");
    ASSERT_HAS(json_shown(holder), "Holders$Directory.byId");
}
END_TEST

/* The shortcut reaches four fifths of them first, but clearing it would free nothing. */
START_TEST(a_shorter_path_to_some_does_not_hide_the_owner_of_all)
{
    const json_t *holder =
        expect_holder(inspect(start_holding("shortcut", "")), "float[]", 6.4 * MB, "Holders$Archive.all");
    ASSERT_NEAR(json_number_at(holder, "retained_bytes"), 1.8 * MB, MB / 2);
    ASSERT_HAS(json_shown(json_at(holder, "shared_with")), "Holders.SHORTCUT");
}
END_TEST

/* Links that are added during the walk may be counted besides those that were consumed. */
START_TEST(a_queue_that_is_being_consumed_is_found_whole_or_not_at_all)
{
    const struct process *jvm = start_holding("queue", "-XX:+UseG1GC");
    int answers = 0;
    for (int i = 0; i < 6; i++) {
        const struct process *run = oomen(format("inspect %d --json", (int)jvm->pid));
        if (run->status != 0)
            continue;
        const json_t *holder = json_find(json_at(json_loads(run->out, 0, NULL), "holders"), "\"class\":\"byte[]\"");
        ASSERT_HAS(json_shown(holder), "static Holders.BACKLOG");
        ASSERT_NEAR(json_number_at(holder, "objects"), 450000, 130000);
        answers++;
    }
    ck_assert_int_gt(answers, 0);
}
END_TEST

static pid_t walker_of(const struct process *jvm)
{
    return (pid_t)strtol(process_run(format("cat /proc/%d/task/*/children", (int)jvm->pid))->out, NULL, 10);
}

/* Its first thread is a zombie from the start, so it lives for as long as it has another. */
static bool is_gone(pid_t pid)
{
    return files_matching(format("/proc/%d/task/*", (int)pid)) < 2;
}

static bool is_stopped(pid_t pid)
{
    return strstr(process_run(format("cat /proc/%d/task/*/status", (int)pid))->out, "(stopped)") != NULL;
}

static bool stops(pid_t pid)
{
    if (kill(pid, SIGSTOP) != 0)
        return false;
    WAIT_UNTIL(is_stopped(pid) || is_gone(pid));
    return is_stopped(pid) && !is_gone(pid);
}

/* Stopped, it cannot end by itself. */
START_TEST(the_walker_dies_with_the_jvm)
{
    struct process *jvm = start_holding("chain chain chain chain chain chain chain chain", "");
    process_start(format("while '%s' inspect %d; do :; done", OOMEN_PATH, (int)jvm->pid));
    pid_t walker = 0;
    WAIT_UNTIL((walker = walker_of(jvm)) > 0 && !is_gone(walker) && stops(walker));
    process_kill(jvm, SIGKILL);
    WAIT_UNTIL(is_gone(walker));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("holders");
    TCase *quick = test_case(suite, "on every JDK", "quick");
    tcase_add_loop_test(quick, every_kind_of_root_is_named_under_each_collector, 0, GC_COUNT);
    tcase_add_loop_test(quick, every_kind_of_root_is_named_in_other_formats, 0, 2);
    tcase_add_loop_test(quick, a_virtual_threads_stack_is_a_holder, GC_PARALLEL, GC_COUNT);
    tcase_add_loop_test(quick, what_zgc_has_moved_is_followed, 0, 2);
    TCase *rest = test_case(suite, "the rest", NULL);
    tcase_add_test(rest, the_walker_dies_with_the_jvm);
    tcase_add_test(rest, what_references_alone_hold_is_counted_apart);
    tcase_add_test(rest, of_two_fields_the_owner_is_what_holds_both);
    tcase_add_test(rest, a_shorter_path_to_some_does_not_hide_the_owner_of_all);
    tcase_add_test(rest, a_queue_that_is_being_consumed_is_found_whole_or_not_at_all);
    return suite;
}
