/* Stopping the threads costs the JVM no memory for their frames, and their locals are still found. */
#include "tests/support/records.h"
#include "tests/support/workloads.h"

START_TEST(deep_threads_are_stopped_without_memory_for_their_frames)
{
    /* Biased locking makes the usual way dear. It is on by default up to JDK 14, and gone after 17. */
    const char *flags = format("-Xmx256m -Xss256k -XX:+UseG1GC %s", jdk_version() <= 17 ? "-XX:+UseBiasedLocking" : "");
    struct process *jvm = jvm_start(&(struct jvm){.main = "DeepThreads", .arguments = "400 120", .flags = flags});
    process_wait_for(jvm, "ready");
    const double before_mb = status_mb(jvm, "VmHWM");
    const json_t *answer = oomen_json(format("inspect --json %d", (int)jvm->pid));
    ck_assert_double_lt(status_mb(jvm, "VmHWM") - before_mb, 25);
    const json_t *arrays = json_find(json_at(answer, "classes"), "\"short[]\"");
    ck_assert_double_ge(json_number_at(arrays, "bytes"), 400 * 10000);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("deep_threads");
    tcase_add_test(test_case(suite, "on every JDK", "quick"), deep_threads_are_stopped_without_memory_for_their_frames);
    return suite;
}
