/* The trace file: round trips, thinning, damage at every byte, and kills at random moments. */
#include "collector/recording.h"
#include "proto/trace_writer.h"
#include "tests/support/pretender.h"
#include "tests/support/process.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char PATH[] = "test.trace";

/* A record's content follows from its number, which is also its time. */
static bool append_numbered(struct segment *segment, uint64_t number)
{
    static char text[3000];
    uint64_t seed = number;
    const size_t length = random_below(&seed, 1 + random_below(&seed, sizeof text - 1));
    memset(text, 'a' + (int)(number % 26), length);
    text[length] = '\0';
    Oomen__Gc gc = OOMEN__GC__INIT;
    gc.cause = text;
    gc.has_pause_us = true;
    gc.pause_us = length;
    Oomen__Record record = OOMEN__RECORD__INIT;
    record.at_us = number;
    record.body_case = OOMEN__RECORD__BODY_GC;
    record.gc = &gc;
    return segment_append(segment, &record);
}

struct tally {
    enum trace_status status;
    struct trace_damage damage;
    uint64_t records;
    uint64_t last;
    size_t segments;
};

static bool check_numbered(void *context, const Oomen__Record *record)
{
    struct tally *tally = context;
    const char *cause = record->gc->cause;
    if (record->at_us <= tally->last || strlen(cause) != record->gc->pause_us ||
        strspn(cause, (char[]){(char)('a' + record->at_us % 26), 0}) != strlen(cause))
        test_fail("record %lu is wrong, or out of order", record->at_us);
    tally->last = record->at_us;
    tally->records++;
    return true;
}

static struct tally read_back(int fd)
{
    struct trace_reader *reader;
    struct tally tally = {.status = trace_reader_open(fd, &reader)};
    if (tally.status != TRACE_OK)
        return tally;
    tally.segments = trace_reader_count(reader);
    for (size_t i = 0; i < tally.segments; i++)
        trace_reader_visit(reader, i, check_numbered, &tally);
    tally.damage = trace_reader_verify(reader);
    trace_reader_free(reader);
    return tally;
}

struct scribe {
    int fd;
    struct segment *segment;
    struct trace_writer *writer;
    uint64_t number;
};

static struct scribe scribe_new(uint64_t maxsize_bytes, uint64_t run_id)
{
    const int fd = open(PATH, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    return (struct scribe){fd, segment_new(run_id, segment_capacity_for(maxsize_bytes), 0),
                           trace_writer_new(fd, maxsize_bytes)};
}

static int scribe_write(struct scribe *scribe)
{
    if (!append_numbered(scribe->segment, ++scribe->number)) {
        segment_restart(scribe->segment, scribe->number);
        append_numbered(scribe->segment, scribe->number);
    }
    return trace_writer_put_segment(scribe->writer, scribe->segment);
}

static void scribe_write_until(struct scribe *scribe, uint32_t sequence)
{
    while (segment_header(scribe->segment)->sequence < sequence)
        if (scribe_write(scribe) != 0)
            test_fail("cannot write record %lu", scribe->number);
}

START_TEST(records_come_back_as_written)
{
    uint64_t seed = (uint64_t)_i;
    struct scribe scribe = scribe_new(1 << 20 << random_below(&seed, 6), seed);
    for (uint64_t left = 1 + random_below(&seed, 800); left > 0; left--)
        ck_assert_int_eq(scribe_write(&scribe), 0);
    const struct tally tally = read_back(scribe.fd);
    ck_assert_uint_eq(tally.records, scribe.number);
    ck_assert(tally.damage.damaged_segments == 0 && !tally.damage.torn);
}
END_TEST

START_TEST(a_short_run_makes_a_small_file)
{
    pretender_write(PATH, (struct pretender_plan){0}, 3);
    ck_assert_int_lt(file_size(PATH), 16 * 1024);
}
END_TEST

START_TEST(thinning_keeps_the_start_the_recent_and_a_spread_between)
{
    uint64_t seed = (uint64_t)_i;
    const uint32_t slots = _i == 0 ? 4 : 16 + (uint32_t)random_below(&seed, 16);
    const uint32_t last = 300 + (uint32_t)random_below(&seed, 900);
    const int64_t maxsize_bytes = slots * SEGMENT_MIN_BYTES + (int64_t)random_below(&seed, 5000);
    struct scribe scribe = scribe_new((uint64_t)maxsize_bytes, seed);
    scribe_write_until(&scribe, last);
    ck_assert_int_le(file_size(PATH), maxsize_bytes);
    ck_assert_uint_eq(read_back(scribe.fd).last, scribe.number);

    struct recording *recording = recording_open(PATH);
    const struct trace_reader *reader = recording_reader(recording);
    ck_assert_uint_eq(trace_reader_count(reader), slots);
    ck_assert_uint_eq(trace_reader_segment(reader, 0)->header.sequence, 0);
    for (uint32_t i = 1; i < slots; i++) {
        const uint32_t age = last - trace_reader_segment(reader, i)->header.sequence;
        const uint32_t age_before = last - trace_reader_segment(reader, i - 1)->header.sequence;
        if (i >= slots / 2)
            ck_assert_uint_eq(age, slots - 1 - i);
        if (slots > 4)
            ck_assert_uint_le(age_before, 5 * (age + 1));
    }
    ck_assert_uint_eq(recording_health(recording)->thinned, last + 1 - slots);
    ck_assert_uint_eq(recording_health(recording)->note_count, 0);
}
END_TEST

START_TEST(what_never_arrived_is_counted_apart_from_thinning)
{
    struct scribe scribe = scribe_new(TRACE_MIN_BYTES, 1);
    scribe_write_until(&scribe, 2);
    append_numbered(scribe.segment, ++scribe.number);
    segment_restart(scribe.segment, scribe.number); /* the end of segment 2 is lost */
    scribe_write_until(&scribe, 4);
    for (int i = 0; i < 3; i++)
        segment_restart(scribe.segment, scribe.number); /* and all of 5 and 6 */
    scribe_write_until(&scribe, 20);
    const struct recording_health *health = recording_health(recording_open(PATH));
    ck_assert_uint_eq(health->dropped, 3);
    ck_assert_uint_eq(health->note_count, 1);
    ASSERT_HAS(health->notes[0], "gaps");
}
END_TEST

/* Every byte near the start and the end of a segment, and a sample of the others. */
static int64_t next_place(int64_t at)
{
    return at + ((at + 700) % SEGMENT_MIN_BYTES < 2200 ? 1 : test_rounds(53, 1));
}

START_TEST(any_changed_byte_is_noticed_and_costs_at_most_its_segment)
{
    struct scribe scribe = scribe_new(TRACE_MIN_BYTES, 2);
    scribe_write_until(&scribe, 6);
    const struct tally whole = read_back(scribe.fd);
    size_t size_bytes;
    const char *original = file_read(PATH, &size_bytes);
    uint64_t seed = 1;
    for (int64_t at = 0; at < (int64_t)size_bytes; at = next_place(at)) {
        const bool is_zeroed = original[at] && random_below(&seed, 3) == 0;
        const char changed = (char)(is_zeroed ? 0 : original[at] ^ (char)(1 + random_below(&seed, 255)));
        const bool is_changed = pwrite(scribe.fd, &changed, 1, at) == 1;
        const struct tally tally = read_back(scribe.fd);
        if (!is_changed || tally.status != TRACE_OK || tally.damage.damaged_segments + tally.damage.torn != 1 ||
            tally.segments + 1 < whole.segments || tally.records < whole.records / 2 ||
            pwrite(scribe.fd, &original[at], 1, at) != 1)
            test_fail("byte %ld: status %d, %u damaged, %lu records", at, tally.status, tally.damage.damaged_segments,
                      tally.records);
    }
}
END_TEST

START_TEST(a_cut_at_any_byte_leaves_all_before_it)
{
    struct scribe scribe = scribe_new(TRACE_MIN_BYTES, 3);
    int64_t ends[1000] = {HEADER_BYTES};
    while (segment_header(scribe.segment)->sequence < 2) {
        ck_assert_int_eq(scribe_write(&scribe), 0);
        ends[scribe.number] = file_size(PATH);
    }
    uint64_t whole = scribe.number;
    for (int64_t size = ends[whole]; size >= 0; size -= size < 3000 ? 1 : test_rounds(7, 1)) {
        while (whole > 0 && ends[whole] > size)
            whole--;
        const bool is_cut = ftruncate(scribe.fd, size) == 0;
        const struct tally tally = read_back(scribe.fd);
        const bool is_in_frame = size > ends[whole] &&
                                 size / SEGMENT_MIN_BYTES == ends[whole + 1] / SEGMENT_MIN_BYTES &&
                                 size % SEGMENT_MIN_BYTES > HEADER_BYTES;
        if (!is_cut || (tally.status == TRACE_OK) != (size >= HEADER_BYTES) || tally.records != whole ||
            (is_in_frame && !tally.damage.torn))
            test_fail("cut at %ld: status %d, %lu of %lu records", size, tally.status, tally.records, whole);
    }
}
END_TEST

START_TEST(a_kill_at_any_moment_loses_nothing_that_was_written)
{
    _Atomic uint64_t *written = mmap(NULL, sizeof *written, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    uint64_t seed = 4;
    for (int round = 0; round < test_rounds(200, 5000); round++) {
        *written = 0;
        struct scribe scribe = scribe_new(TRACE_MIN_BYTES, seed);
        const pid_t child = fork();
        while (child == 0 && scribe_write(&scribe) == 0)
            *written = scribe.number;
        if (child == 0)
            _exit(1);
        /* Past this many records every new segment reuses a slot. */
        WAIT_UNTIL(*written > 300);
        usleep((useconds_t)random_below(&seed, 500));
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
        const struct tally tally = read_back(scribe.fd);
        ck_assert_uint_ge(tally.last, *written);
        ck_assert_uint_eq(tally.damage.damaged_segments, 0);
        close(scribe.fd);
    }
}
END_TEST

START_TEST(a_full_disk_thins_the_trace_sooner)
{
    signal(SIGXFSZ, SIG_IGN);
    struct scribe scribe = scribe_new(15 * SEGMENT_MIN_BYTES, 5);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){6 * SEGMENT_MIN_BYTES + 5000, RLIM_INFINITY});
    scribe_write_until(&scribe, 40);
    const struct tally tally = read_back(scribe.fd);
    ck_assert_uint_eq(tally.last, scribe.number);
    ck_assert_uint_eq(recording_health(recording_open(PATH))->note_count, 0);
}
END_TEST

START_TEST(a_writer_carries_on_after_a_torn_record_or_a_lost_connection)
{
    struct scribe scribe = scribe_new(1 << 20, 6);
    scribe_write_until(&scribe, 2);
    Oomen__End end = OOMEN__END__INIT;
    end.has_connection_lost = end.connection_lost = true;
    ck_assert_int_eq(_i ? ftruncate(scribe.fd, file_size(PATH) - 3) : trace_writer_put_end(scribe.writer, 1, &end), 0);
    scribe.writer = trace_writer_new(scribe.fd, 1 << 20);
    ck_assert_int_eq(trace_writer_resume(scribe.writer, recording_reader(recording_open(PATH))), 0);
    scribe_write_until(&scribe, 4);
    ck_assert_uint_eq(read_back(scribe.fd).records, scribe.number);
    ck_assert_uint_eq(recording_health(recording_open(PATH))->note_count, 0);
}
END_TEST

START_TEST(a_half_made_segment_yields_to_the_one_before)
{
    struct pretender *pretender = pretender_start(&(struct pretender_plan){.sinks = {PATH, .maxsize_bytes = 1 << 20}});
    const uint64_t second = pretender_run_to_segment(pretender, 2);
    pretender_stop(pretender, false);
    ck_assert_int_eq(truncate(PATH, file_size(PATH) - 1000), 0);
    const struct model *model = recording_load(recording_open(PATH), RECORDING_END);
    ck_assert_uint_eq(model_now_us(model), second * 1000000);
    ck_assert_ptr_nonnull(model_site(model, 50));
    ck_assert_uint_gt(model_site(model, 50)->live_bytes, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("trace");
    TCase *tests = test_case(suite, "trace", NULL);
    tcase_add_loop_test(tests, records_come_back_as_written, 0, 20);
    tcase_add_test(tests, a_short_run_makes_a_small_file);
    tcase_add_loop_test(tests, thinning_keeps_the_start_the_recent_and_a_spread_between, 0, 8);
    tcase_add_test(tests, what_never_arrived_is_counted_apart_from_thinning);
    tcase_add_test(tests, any_changed_byte_is_noticed_and_costs_at_most_its_segment);
    tcase_add_test(tests, a_cut_at_any_byte_leaves_all_before_it);
    tcase_add_test(tests, a_kill_at_any_moment_loses_nothing_that_was_written);
    tcase_add_test(tests, a_full_disk_thins_the_trace_sooner);
    tcase_add_loop_test(tests, a_writer_carries_on_after_a_torn_record_or_a_lost_connection, 0, 2);
    tcase_add_test(tests, a_half_made_segment_yields_to_the_one_before);
    return suite;
}
