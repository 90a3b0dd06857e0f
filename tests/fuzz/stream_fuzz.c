/* An agent's stream of any bytes, in pieces of any size, through the collector to its trace, metrics and list. */
#include "collector/server/intake.h"
#include "collector/server/metrics.h"
#include "collector/server/roster.h"
#include "collector/server/roster_page.h"
#include "tests/support/fuzzing.h"
#include "tests/support/harness.h"

#include <unistd.h>

static struct store *store;
static struct unpacker *unpacker;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    uint8_t hello[HELLO_MAX_BYTES + 1] = {0};
    fuzzing_seed_segments(hello, hello_encode(&(struct hello){.maxsize_bytes = TRACE_MIN_BYTES}, hello) + 1);
    store = store_open(BUILD_DIR "/stream-traces", 0); /* with no budget, tending deletes each run */
    unpacker = unpacker_new();
    if (!store || !unpacker)
        abort();
    store_tend(store);
    return 0;
}

static const char *on_hello(void *context, const struct hello *hello)
{
    (void)context;
    return hello ? NULL : "newer";
}

static const char *on_frames(void *context, const struct segment_header *header, size_t offset_bytes,
                             const uint8_t *data, size_t size_bytes)
{
    struct run **run = context;
    if (!*run && run_connect(*run = store_claim(store, header->run_id), store->directory, 4 * SEGMENT_MAX_BYTES) != 0)
        abort();
    /* What the intake lets through can always be written. */
    if (run_take(*run, store->directory, unpacker, header, offset_bytes, data, size_bytes) != 0)
        abort();
    return NULL;
}

static void serve(void)
{
    struct evbuffer *out = evbuffer_new();
    struct listed_run *list = store_list(store);
    metrics_write(out, list, store, &(struct agents_counts){0}, NULL);
    roster_page_write(out, list, "e", &(struct agents_counts){0});
    roster_write_json(out, list);
    free(list);
    evbuffer_free(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    static const struct intake_handler HANDLER = {on_hello, on_frames};
    uint8_t *sealed = memcpy(malloc(size_bytes + 1), data, size_bytes);
    for (size_t at = HELLO_FIXED_BYTES + 1; at < size_bytes; at++)
        at += fuzzing_reseal(sealed + at, size_bytes - at);

    struct run *run = NULL;
    struct intake *intake = intake_new(&HANDLER, &run);
    uint64_t seed = size_bytes;
    for (size_t done = 0, piece; done < size_bytes; done += piece) {
        piece = 1 + random_below(&seed, 1 + random_below(&seed, size_bytes - done));
        if (intake_feed(intake, sealed + done, piece))
            break;
    }
    intake_free(intake);
    free(sealed);
    if (run) {
        serve();
        run_disconnect(run, true);
        store_tend(store);
    }
    return 0;
}
