/* scripts/check-layers, on small trees made here. */
#include "tests/support/process.h"

static const struct {
    const char *path, *text, *complaint;
} CASES[] = {
    {"agent/probes/gc.c", "#include \"agent/shared/inbox.h\"", NULL},
    {"agent/probes/gc.c", "#include \"agent/recorder/recorder.h\"",
     "gc.c:1: agent/probes/ may not include agent/recorder/recorder.h"},
    {"agent/os/clock.c", "#include \"agent/os/../shared/host.h\"", "agent/os/ may not include"},
    {"graph/walk.c", "#include \"agent/hotspot/objects.h\"", "graph/ may not include"},
    {"model/store/state.h", "#include \"model/model.h\"", "model/store/ may not include"},
    {"model/render/text.c", "#include \"model/detect/trend.h\"", "model/render/ may not include"},
    {"collector/main.c", "#include \"model/explain/verdict.h\"", "collector/ may not include"},
    {"model/stray.c", "", "model/stray.c: is in no layer"},
    {"proto/frame.c", "#include \"proto/segment.h\"", "modules include each other: proto/"},
    {"agent/heap/roots.c", "#include <sys/syscall.h>", "knows Linux or the processor"},
    {"agent/probes/gc.c", "if (gc_traits.layout == LAYOUT_G1)", "asks for a collector"},
};

START_TEST(each_kind_of_fault_is_named_and_a_sound_tree_passes)
{
    process_must(format("mkdir -p proto $(dirname %s)", CASES[_i].path));
    file_write_text("proto/segment.c", "#include \"proto/segment.h\"\n#include \"proto/frame.h\"\n");
    file_write_text(CASES[_i].path, CASES[_i].text);
    if (!has_program("python3"))
        test_skip("python3 is not installed");
    const struct process *check = process_run("'" SOURCE_DIR "/scripts/check-layers' .");
    ck_assert_int_eq(check->status, CASES[_i].complaint != NULL);
    ASSERT_HAS(check->err, CASES[_i].complaint ? CASES[_i].complaint : "");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("layers");
    tcase_add_loop_test(test_case(suite, "trees", NULL), each_kind_of_fault_is_named_and_a_sound_tree_passes, 0,
                        COUNT_OF(CASES));
    return suite;
}
