/* The account of the process's memory, and the sites and owners outside the heap, against known amounts. */
#include "tests/support/puppet.h"
#include "tests/support/records.h"

#include <signal.h>

static const json_t *report(void)
{
    return oomen_json("report --json run.trace");
}

/* Of the sites with this class and a frame with this text. */
static double site_bytes(const json_t *run, const char *class_name, const char *frame, const char *measure)
{
    const json_t *sites = json_at(run, "sites");
    double bytes = 0;
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *site = json_array_get(sites, i);
        if (strstr(json_shown(json_at(site, "class")), class_name) && strstr(json_shown(json_at(site, "stack")), frame))
            bytes += json_number_at(site, measure);
    }
    return bytes;
}

static double part_bytes(const json_t *run, const char *part)
{
    return json_number_value(json_at(run, format("account.parts.%s", part)));
}

/* An audit arms the hooks, and the small limit makes them sample often: each margin is over 5 standard errors.
 */
START_TEST(each_kind_of_native_memory_has_its_own_part_and_its_site)
{
    struct process *jvm = jvm_start(&(struct jvm){.main = "Outside",
                                                  .sources = "java/Outside.java java/Failures.java java/Holders.java",
                                                  .flags = "-Xmx32m",
                                                  .options = "file=run.trace,audit=on,holders=off,limit=256m",
                                                  .prelude = allocator_prelude(_i)});
    const json_t *run = NULL;
    WAIT_UNTIL(trace_end_s("run.trace") > 0 && site_bytes(run = report(), "JVM ", "", "allocated_bytes") > 0 &&
               site_bytes(run, "MappedByteBuffer", "", "allocated_bytes") > 0);
    if (strstr(json_shown(json_at(run, "notes")), "no symbol table"))
        test_skip("libjvm has no symbol table");
    process_send(jvm, "take");
    process_wait_for(jvm, "taken\n");
    WAIT_UNTIL(json_number_value(json_at(record_last("run.trace", "snapshot"), "account.malloc_used_bytes")) > 88 * MB);
    process_finish(jvm);
    run = report();
    /* The 24 MB of constants take twice that on JDK 21, by the allocator's own count too. */
    ASSERT_NEAR(site_bytes(run, "JVM symbols", "Outside.defineNames", "kept_bytes"), 38 * MB, 23 * MB);
    ASSERT_NEAR(site_bytes(run, "JNI calls", "Holders.keepGlobally", "kept_bytes"), 22 * MB, 13 * MB);
    ASSERT_NEAR(site_bytes(run, "writable mappings", "Outside.writePrivately", "kept_bytes"), 24 * MB, 3 * MB);
    ASSERT_NEAR(part_bytes(run, "jvm_malloc"), 60 * MB, 32 * MB);
    ASSERT_NEAR(part_bytes(run, "malloc_used") + part_bytes(run, "jvm_malloc"), 125 * MB, 40 * MB);
    ASSERT_NEAR(part_bytes(run, "mappings"), 24 * MB, 3 * MB);
    ck_assert_int_eq(json_at(run, "account.parts.malloc_kept") != NULL, _i == 0);
}
END_TEST

START_TEST(a_segment_is_kept_until_its_arena_is_closed)
{
    static const struct {
        const char *treatment, *owner;
        double kept_mb;
    } cases[] = {{"kept", "static Segments.KEPT", 240},
                 {"shared", "static Segments.SHARED", 240},
                 {"dropped", NULL, 240},
                 {"closed", NULL, 0}};
    jdk_require(22, "segments of files");
    struct process *jvm = jvm_start(&(struct jvm){.main = "Segments",
                                                  .sources = "java22/Segments.java",
                                                  .arguments = cases[_i].treatment,
                                                  .flags = "-Xmx32m",
                                                  .options = "file=run.trace,audit=on"});
    process_wait_for(jvm, "mapped\n");
    const double mapped_s = now_s() - jvm->began_s;
    WAIT_UNTIL(trace_end_s("run.trace") > mapped_s);
    const size_t walks = json_array_size(records_of("run.trace", "walk"));
    WAIT_UNTIL(json_array_size(records_of("run.trace", "walk")) >= walks + 3);
    WAIT_UNTIL(json_number_value(json_at(report(), "forecasts.mapped.kept")) == cases[_i].kept_mb * MB);
    const json_t *walk = record_last("run.trace", "walk");
    process_kill(jvm, SIGKILL);
    /* A stale word on a stack may still lead to the last few arenas that were dropped. */
    ASSERT_NEAR(json_number_at(walk, "mapped_bytes"), cases[_i].owner ? 240 * MB : 0, cases[_i].owner ? 0 : 24 * MB);
    if (cases[_i].owner)
        ASSERT_NEAR(json_number_at(json_find(json_at(walk, "owners"), cases[_i].owner), "mapped_bytes"), 240 * MB, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("account");
    TCase *quick = test_case(suite, "on every JDK", "quick");
    tcase_add_test(quick, each_kind_of_native_memory_has_its_own_part_and_its_site);
    tcase_add_loop_test(quick, a_segment_is_kept_until_its_arena_is_closed, 0, 4);
    tcase_add_loop_test(test_case(suite, "other allocators", NULL),
                        each_kind_of_native_memory_has_its_own_part_and_its_site, 1, ALLOCATOR_COUNT);
    return suite;
}
