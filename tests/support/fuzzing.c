#include "tests/support/fuzzing.h"

#include "collector/recording.h"
#include "tests/support/harness.h"
#include "tests/support/pretender.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { KINDS = 32, SEEDS_PER_FILE = 6 };

void fuzzing_seed(const char *name, const void *data, size_t size_bytes)
{
    const char *corpus = getenv("OOMEN_FUZZ_CORPUS");
    if (!corpus)
        return;
    char *path = format("%s/seed-%s", corpus, name);
    file_write(path, data, size_bytes);
    free(path);
}

struct digest {
    struct segment *segment;
    unsigned taken[KINDS];
};

static bool take_a_few_of_each_kind(void *context, const Oomen__Record *record)
{
    struct digest *digest = context;
    if (digest->taken[record->body_case % KINDS]++ < (record->body_case == OOMEN__RECORD__BODY_SNAPSHOT ? 20 : 2))
        segment_append(digest->segment, record);
    return true;
}

/* Small inputs with every kind of record are the ones that mutate well. */
static void seed_file(const char *path, const uint8_t *prefix, size_t prefix_bytes)
{
    struct recording *recording = recording_open(path);
    for (uint64_t run_id = 0; recording && run_id < SEEDS_PER_FILE; run_id++) {
        struct trace_reader *reader = recording_reader(recording);
        struct digest digest = {segment_new(run_id, SEGMENT_MIN_BYTES, 0)};
        trace_reader_visit(reader, run_id % trace_reader_count(reader), take_a_few_of_each_kind, &digest);
        size_t size_bytes;
        const uint8_t *data = segment_data(digest.segment, &size_bytes);
        uint8_t *seed = malloc(prefix_bytes + size_bytes);
        memcpy(mempcpy(seed, prefix, prefix_bytes), data, size_bytes);
        char name[32];
        snprintf(name, sizeof name, "%zu-%u", size_bytes, (unsigned)run_id);
        fuzzing_seed(name, seed, prefix_bytes + size_bytes);
        free(seed);
        segment_free(digest.segment);
    }
    recording_close(recording);
}

void fuzzing_seed_segments(const uint8_t *prefix, size_t prefix_bytes)
{
    char path[] = P_tmpdir "/oomen-seed-XXXXXX";
    close(mkstemp(path));
    struct pretender *pretender = pretender_start(&(struct pretender_plan){
        .sinks = {path, .maxsize_bytes = TRACE_MIN_BYTES}, .sites = 3, .leak_bytes_per_s = 80 << 20});
    pretender_run(pretender, 11);
    pretender_fail(pretender);
    pretender_stop(pretender, true);
    seed_file(path, prefix, prefix_bytes);
    unlink(path);

    glob_t fixtures;
    if (glob(SOURCE_DIR "/tests/fixtures/*.trace", 0, NULL, &fixtures) == 0)
        for (size_t i = 0; i < fixtures.gl_pathc; i++)
            seed_file(fixtures.gl_pathv[i], prefix, prefix_bytes);
    globfree(&fixtures);
}

size_t fuzzing_reseal(uint8_t *data, size_t size_bytes)
{
    if (size_bytes < HEADER_BYTES)
        return size_bytes;
    struct segment_header header;
    header_seal(data);
    if (header_decode(data, &header) != HEADER_SOUND)
        return HEADER_BYTES;
    size_t offset = HEADER_BYTES;
    for (struct frame frame;; offset += frame.size_bytes) {
        const enum frame_status status = frame_decode(&header, offset, data + offset, size_bytes - offset, &frame);
        if (!frame.payload || status == FRAME_INCOMPLETE)
            return offset;
        frame_seal(&header, offset, data + offset, frame.size_bytes);
    }
}
