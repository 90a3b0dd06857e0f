#include "tests/support/fuzzing.h"

#include "proto/frame.h"
#include "tests/support/harness.h"
#include "tests/support/pretender.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void fuzzing_seed(const char *name, const void *data, size_t size_bytes)
{
    const char *corpus = getenv("OOMEN_FUZZ_CORPUS");
    if (!corpus)
        return;
    char *path = format("%s/seed-%s", corpus, name);
    file_write(path, data, size_bytes);
    free(path);
}

static void seed_file(const char *path, const uint8_t *prefix, size_t prefix_bytes)
{
    size_t size_bytes;
    char *trace = file_read(path, &size_bytes);
    uint8_t *seed = malloc(prefix_bytes + size_bytes);
    memcpy(mempcpy(seed, prefix, prefix_bytes), trace, size_bytes);
    fuzzing_seed(basename(path), seed, prefix_bytes + size_bytes);
    free(seed);
    free(trace);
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
