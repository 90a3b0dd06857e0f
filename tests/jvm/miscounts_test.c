/* Where the JVM's samples would accuse innocent code. */
#include "tests/support/records.h"

START_TEST(an_idle_threads_first_object_stands_for_no_more_than_the_thread_allocated)
{
    jdk_require(11, "the allocation sampler");
    jvm_run(&(struct jvm){.main = "Miscounts", .arguments = "idle", .flags = "-Xmx512m -XX:+UseG1GC"});
    const json_t *site = json_find(json_at(oomen_json("report --json run.trace"), "sites"), "Miscounts$Tiny");
    ck_assert_double_lt(site ? json_number_at(site, "live_bytes") : 0, 1 * MB);
}
END_TEST

START_TEST(humongous_objects_keep_their_site_when_g1_moves_them)
{
    jdk_require(11, "the allocation sampler");
    jvm_run(&(struct jvm){.main = "Miscounts", .arguments = "humongous", .flags = "-Xmx128m -XX:+UseG1GC"});
    const char *suspect = json_shown(json_at(oomen_json("report --json run.trace"), "verdict.suspects.0"));
    ASSERT_HAS(suspect, "Miscounts.keepUpload");
    ASSERT_HAS(suspect, "static Miscounts.LARGE");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("miscounts");
    TCase *quick = test_case(suite, "on every JDK", "quick");
    tcase_add_test(quick, an_idle_threads_first_object_stands_for_no_more_than_the_thread_allocated);
    tcase_add_test(quick, humongous_objects_keep_their_site_when_g1_moves_them);
    return suite;
}
