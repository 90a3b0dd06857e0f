/* Traces at and past each limit of docs/trace-format.md, through every command, with little memory and CPU time. */
#include "proto/segment.h"
#include "proto/trace_reader.h"
#include "proto/unpacker.h"
#include "tests/support/process.h"
#include "tests/support/shapes.h"

#include <stdlib.h>
#include <unistd.h>

/* AddressSanitizer reserves terabytes of addresses, and takes many times the CPU. */
#ifdef __SANITIZE_ADDRESS__
#define CAPS(kilobytes) ""
#else
#define CAPS(kilobytes) "ulimit -t 60 -v " #kilobytes "; "
#endif

static const char *const READERS[] = {"report",
                                      "report --json",
                                      "report --html -",
                                      "replay --json",
                                      "top",
                                      "diff --from 0 --json",
                                      "export -f pprof",
                                      "export -f collapsed",
                                      "export -f perfetto",
                                      "export -f csv",
                                      "export -f jsonl"};

static struct process *capped(const char *reader)
{
    return process_run(format(CAPS(131072) "exec '%s' %s shape.trace", OOMEN_PATH, reader));
}

static const struct shape AT_THE_LIMITS[] = {
    {.sites = 1, .frames = UNPACKER_MAX_FRAMES, .name_bytes = UNPACKER_MAX_NAME_BYTES},
    {.sites = 24000, .frames = 1, .name_bytes = 16},
    {.sites = 1, .frames = 1, .name_bytes = 16, .threads = 20000},
};

START_TEST(what_is_within_the_limits_is_read_whole)
{
    const struct shape shape = AT_THE_LIMITS[_i];
    shape_write("shape.trace", shape);
    for (int i = 0; i < COUNT_OF(READERS); i++) {
        const struct process *process = capped(READERS[i]);
        ck_assert_msg(process->status == 0 && !*process->err, "%s: %s", READERS[i], process->err);
    }
    const json_t *sites = json_at(oomen_json("report --json shape.trace"), "sites");
    ck_assert_uint_eq(json_array_size(sites), shape.sites);
    ck_assert_uint_eq(json_array_size(json_at(sites, "0.stack")), shape.frames);
    ck_assert_uint_eq(strlen(json_text_at(sites, "0.stack.0")), shape.name_bytes);
    ck_assert_uint_eq(json_array_size(json_at(oomen_json("replay --json shape.trace"), "threads")), shape.threads);
}
END_TEST

START_TEST(a_report_may_be_larger_than_the_memory_that_makes_it)
{
    shape_write("shape.trace", (struct shape){50, UNPACKER_MAX_FRAMES, UNPACKER_MAX_NAME_BYTES});
    const char *size =
        process_must(CAPS(40960) "set -o pipefail; '" OOMEN_PATH "' report --json shape.trace | wc -c")->out;
    ck_assert_int_gt(strtol(size, NULL, 10), 50 << 20);
}
END_TEST

static const struct {
    struct shape shape;
    const char *note;
} PAST_THE_LIMITS[] = {
    {{1, 1, UNPACKER_MAX_NAME_BYTES + 1}, "A record that has a name of more than 1,024 bytes was skipped."},
    {{1, UNPACKER_MAX_FRAMES + 1, 16}, "A record that has a stack of more than 1,024 frames was skipped."},
    {{1, 250000, UNPACKER_MAX_NAME_BYTES}, "A record that has a stack of more than 1,024 frames was skipped."},
    {{1, 1, 16, .threads = 250000}, "A record that takes more than 16 MB once unpacked was skipped."},
};

START_TEST(a_record_past_a_limit_is_named_and_the_rest_is_read)
{
    shape_write("shape.trace", PAST_THE_LIMITS[_i].shape);
    for (int i = 0; i < COUNT_OF(READERS); i++) {
        const struct process *process = capped(READERS[i]);
        ck_assert_msg(process->status == 0, "%s: %s", READERS[i], process->err);
        if (strcmp(READERS[i], "top") != 0)
            ASSERT_HAS(format("%s%s", process->err, process->out), PAST_THE_LIMITS[_i].note);
    }
    ck_assert_double_eq(json_number_at(oomen_json("report --json shape.trace"), "duration_s"), 1);
}
END_TEST

START_TEST(a_frame_longer_than_its_segment_is_damage)
{
    shape_write("shape.trace", (struct shape){1, 1, 16});
    process_must("printf '\\377\\377\\177x' >>shape.trace");
    const struct process *process = capped("report");
    ck_assert_int_eq(process->status, 0);
    ASSERT_HAS(process->out, "The trace is damaged in 1 segment");
}
END_TEST

START_TEST(a_file_of_too_many_slots_is_refused)
{
    shape_write("shape.trace", (struct shape){1, 1, 16});
    ck_assert_int_eq(truncate("shape.trace", (off_t)TRACE_MAX_SLOTS * SEGMENT_MAX_BYTES + 1), 0);
    const struct process *process = capped("report");
    ck_assert_int_eq(process->status, 1);
    ck_assert_str_eq(process->err, "oomen: shape.trace is larger than a trace can be (65,536 segments)\n");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *tests = test_case(suite, "limits", NULL);
    tcase_add_loop_test(tests, what_is_within_the_limits_is_read_whole, 0, COUNT_OF(AT_THE_LIMITS));
    tcase_add_test(tests, a_report_may_be_larger_than_the_memory_that_makes_it);
    tcase_add_loop_test(tests, a_record_past_a_limit_is_named_and_the_rest_is_read, 0, COUNT_OF(PAST_THE_LIMITS));
    tcase_add_test(tests, a_frame_longer_than_its_segment_is_damage);
    tcase_add_test(tests, a_file_of_too_many_slots_is_refused);
    return suite;
}
