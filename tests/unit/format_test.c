/* Traces of released formats must open for ever. Never replace a file in tests/fixtures/: add one.
 *
 * format-1.trace is demo/MapTileServer.java on JDK 17, and format-1-thinned.trace is Puppet, killed after thinning. */
#include "proto/endian.h"
#include "tests/support/pretender.h"
#include "tests/support/process.h"

#include <xxhash.h>

#define LEAK SOURCE_DIR "/tests/fixtures/format-1.trace"
#define THINNED SOURCE_DIR "/tests/fixtures/format-1-thinned.trace"

/* Written from docs/trace-format.md, without the project's reader. Returns the number of frames. */
static int check_as_documented(const char *path)
{
    size_t size = 0;
    const uint8_t *file = (const uint8_t *)file_read(path, &size);
    const size_t capacity = endian_load(file + 12, 4);
    int frames = 0;
    for (size_t start = 0; start < size; start += capacity) {
        const uint8_t *slot = file + start;
        ck_assert_mem_eq(slot, "\x89OOMEN\r\n\1\0\0\0", 12);
        ck_assert_uint_eq(endian_load(slot + 44, 4), XXH32(slot, 44, 0));
        for (size_t offset = 48; start + offset < size && slot[offset] != 0; frames++) {
            size_t length = 0;
            size_t width = 0;
            do
                length |= (size_t)(slot[offset + width] & 0x7f) << (7 * width);
            while (slot[offset + width++] & 0x80);
            const uint64_t seed = endian_load(slot + 16, 8) ^ (endian_load(slot + 32, 4) << 32 | offset);
            ck_assert_uint_eq(endian_load(slot + offset + width + length, 4),
                              (uint32_t)XXH64(slot + offset, width + length, seed));
            offset += width + length + 4;
        }
    }
    return frames;
}

START_TEST(old_and_new_traces_are_as_the_manual_says)
{
    pretender_write("new.trace",
                    (struct pretender_plan){.run_id = 0x0123456789abcdef, .sinks.maxsize_bytes = TRACE_MIN_BYTES}, 500);
    const char *const paths[] = {"new.trace", LEAK, THINNED};
    const int frames = check_as_documented(paths[_i]);
    ck_assert_int_gt(frames, 50);
    ck_assert_int_eq(text_count(oomen(format("export --format jsonl '%s'", paths[_i]))->out, "\n"), frames);
}
END_TEST

START_TEST(the_released_leak_still_gets_its_verdict)
{
    const json_t *report = oomen_json("report --json '" LEAK "'");
    ck_assert_str_eq(json_text_at(report, "ending"), "exit");
    ck_assert_str_eq(json_text_at(report, "verdict.pattern"), "leak");
    ck_assert_str_eq(json_text_at(report, "verdict.suspects.0.class"), "float[]");
    ck_assert_str_eq(json_text_at(report, "verdict.suspects.0.stack.0"), "GridCatalog.gridFor:31");
    ck_assert_str_eq(json_text_at(report, "verdict.suspects.0.holder.0"), "static GridCatalog.BY_LAYER");
    ck_assert_str_eq(json_text_at(report, "failures.0.message"), "Java heap space");
    ck_assert_double_eq(json_number_at(report, "dropped"), 0);
    const json_t *model = oomen_json("replay --json --at 3s '" LEAK "'");
    ck_assert_double_eq(json_number_at(model, "areas.heap.limit_bytes"), 64 << 20);
    ck_assert_uint_eq(json_array_size(json_at(model, "regions")), 64);
}
END_TEST

/* Its last segment opens with a Checkpoint, which holds all that is known of the early alert. */
START_TEST(the_released_checkpoints_are_still_understood)
{
    const json_t *report = oomen_json("report --json '" THINNED "'");
    ck_assert_str_eq(json_text_at(report, "jvm.service"), "Puppet");
    ck_assert_str_eq(json_text_at(report, "ending"), "killed");
    ck_assert_str_eq(json_text_at(report, "alerts.0.area"), "heap");
    ck_assert_double_lt(json_number_at(report, "alerts.0.at_s"), json_number_at(report, "duration_s") / 2);
    ck_assert_double_gt(json_number_at(report, "gc.pauses"), 10);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("format");
    TCase *tests = test_case(suite, "format", NULL);
    tcase_add_loop_test(tests, old_and_new_traces_are_as_the_manual_says, 0, 3);
    tcase_add_test(tests, the_released_leak_still_gets_its_verdict);
    tcase_add_test(tests, the_released_checkpoints_are_still_understood);
    return suite;
}
