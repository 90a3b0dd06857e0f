#include "tests/support/shapes.h"

#include "collector/recording.h"
#include "proto/trace_writer.h"
#include "tests/support/puppet.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TEXTS = 100, SECOND_US = 1000000 };

#define RECORD(NAME, field, body)                                                                                      \
    (&(Oomen__Record){PROTOBUF_C_MESSAGE_INIT(&oomen__record__descriptor), .at_us = SECOND_US,                         \
                      .body_case = OOMEN__RECORD__BODY_##NAME, .field = (body)})

static void put(struct segment *segment, const Oomen__Record *record)
{
    if (!segment_append(segment, record))
        test_fail("the shape does not fit into a segment");
}

static void put_texts(struct segment *segment, uint32_t name_bytes)
{
    char *texts[TEXTS];
    uint32_t ids[TEXTS];
    for (uint32_t i = 0; i < TEXTS; i++) {
        ids[i] = i + 1;
        texts[i] = format("app.C%0*u.run:1", (int)(name_bytes - strlen("app.C.run:1")), i);
    }
    Oomen__Names names = {PROTOBUF_C_MESSAGE_INIT(&oomen__names__descriptor), TEXTS, ids, TEXTS, texts};
    put(segment, RECORD(NAMES, names, &names));
}

static void put_sites(struct segment *segment, struct shape shape)
{
    Oomen__Site **sites = calloc(shape.sites, sizeof(Oomen__Site *));
    uint32_t *ids = calloc(shape.sites, sizeof *ids);
    uint32_t *few = calloc(shape.sites, sizeof *few);
    uint64_t *amounts = calloc(shape.sites, sizeof *amounts);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < shape.sites; i++) {
        uint32_t *stack = calloc(shape.frames + 1, sizeof *stack);
        for (uint32_t depth = 0; depth < shape.frames; depth++)
            stack[depth] = 1 + (uint32_t)random_below(&seed, TEXTS);
        ids[i] = i + 1;
        amounts[i] = few[i] = 1 + (uint32_t)random_below(&seed, 100);
        sites[i] = malloc(sizeof(Oomen__Site));
        *sites[i] = (Oomen__Site){PROTOBUF_C_MESSAGE_INIT(&oomen__site__descriptor), .id = ids[i],
                                  .area = OOMEN__AREA__AREA_HEAP, .n_frame_texts = shape.frames, .frame_texts = stack};
    }
    const size_t n = shape.sites;
    Oomen__Names names = {PROTOBUF_C_MESSAGE_INIT(&oomen__names__descriptor), .n_sites = n, .sites = sites};
    put(segment, RECORD(NAMES, names, &names));
    Oomen__SiteTotals totals = OOMEN__SITE_TOTALS__INIT;
    totals.n_ids = totals.n_allocated_bytes = totals.n_allocated_objects = totals.n_live_bytes = n;
    totals.n_live_objects = totals.n_kept_bytes = totals.n_live_samples = totals.n_gcs_survived = n;
    totals.ids = ids;
    totals.allocated_bytes = totals.allocated_objects = totals.live_bytes = amounts;
    totals.live_objects = totals.kept_bytes = amounts;
    totals.live_samples = totals.gcs_survived = few;
    put(segment, RECORD(SITE_TOTALS, site_totals, &totals));
}

/* An empty Thread packs into 2 bytes, and unpacks into about 100. */
static void put_threads(struct segment *segment, uint32_t count)
{
    Oomen__Thread thread = OOMEN__THREAD__INIT;
    Oomen__Threads threads = {PROTOBUF_C_MESSAGE_INIT(&oomen__threads__descriptor), count,
                              calloc(count + 1, sizeof(Oomen__Thread *))};
    for (uint32_t i = 0; i < count; i++)
        threads.threads[i] = &thread;
    put(segment, RECORD(THREADS, threads, &threads));
}

/* Returns true in a child that is to do the work, as the caller's own size would count towards the peak memory of each
 * program that it starts. */
static bool is_child(void)
{
    const pid_t child = fork();
    int status = 0;
    if (child < 0 || (child > 0 && (waitpid(child, &status, 0) != child || status != 0)))
        test_fail("the trace could not be made");
    return child == 0;
}

void shape_write(const char *path, struct shape shape)
{
    if (!is_child())
        return;
    struct segment *segment = segment_new(1, SEGMENT_MAX_BYTES, 0);
    put_texts(segment, shape.name_bytes);
    put_sites(segment, shape);
    put_threads(segment, shape.threads);
    put(segment, RECORD(SNAPSHOT, snapshot, &(Oomen__Snapshot)OOMEN__SNAPSHOT__INIT));
    size_t size_bytes;
    const uint8_t *data = segment_data(segment, &size_bytes);
    file_write(path, data, size_bytes);
    _exit(0);
}

const char *shape_record_jvm(void)
{
    struct process *jvm = puppet_start((struct jvm){.flags = "-Xmx512m -XX:+UseG1GC"});
    puppet_do(jvm, "churn");
    puppet_do(jvm, "keep 100 4");
    process_finish(jvm);
    return "run.trace";
}

struct stretch {
    struct segment *segment;
    struct model *model;
    uint64_t shift_us;
    bool has_names; /* in this segment */
    bool is_full;
};

static bool repeat(void *context, const Oomen__Record *record)
{
    struct stretch *stretch = context;
    if (record->body_case == OOMEN__RECORD__BODY_CHECKPOINT || record->body_case == OOMEN__RECORD__BODY_END ||
        (record->body_case == OOMEN__RECORD__BODY_NAMES && stretch->has_names))
        return true;
    Oomen__Record later = *record;
    later.at_us += stretch->shift_us;
    stretch->is_full = !segment_append(stretch->segment, &later);
    if (!stretch->is_full)
        model_apply(stretch->model, &later);
    return !stretch->is_full;
}

static void fill_segment(struct stretch *stretch, struct trace_reader *source)
{
    Oomen__Record *opening = RECORD(CHECKPOINT, checkpoint, model_checkpoint(stretch->model, SEGMENT_MAX_BYTES / 4));
    opening->at_us = model_now_us(stretch->model);
    put(stretch->segment, opening);
    model_apply(stretch->model, opening);
    oomen__checkpoint__free_unpacked(opening->checkpoint, NULL);
    for (stretch->has_names = stretch->is_full = false; !stretch->is_full; stretch->has_names = true) {
        stretch->shift_us = model_now_us(stretch->model);
        trace_reader_visit(source, 0, repeat, stretch);
    }
}

void shape_stretch(const char *source, const char *path, uint64_t size_bytes)
{
    if (!is_child())
        return;
    struct recording *recording = recording_open(source);
    struct trace_writer *writer = trace_writer_new(open(path, O_RDWR | O_CREAT | O_TRUNC, 0600), size_bytes);
    struct stretch stretch = {segment_new(1, SEGMENT_MAX_BYTES, 0), model_new()};
    for (uint64_t left = size_bytes / SEGMENT_MAX_BYTES; recording && left > 0; left--) {
        fill_segment(&stretch, recording_reader(recording));
        if (trace_writer_put_segment(writer, stretch.segment) != 0)
            _exit(1);
        segment_restart(stretch.segment, model_now_us(stretch.model));
    }
    _exit(recording == NULL);
}
