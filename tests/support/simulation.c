#include "tests/support/simulation.h"

#include "agent/heap/walk_budget.h"
#include "proto/trace_writer.h"
#include "tests/support/harness.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

enum part { BASE, CACHE, LEAK, WORK, BATCH, DAILY, PARTS };
enum { TEXTS_PER_SITE = 2, MAIN_TEXT = PARTS * TEXTS_PER_SITE + 1, SAMPLES_IN_HEAP = 2048, OBJECT_BYTES = 1024 };

/* The steps of a long quiet time. */
enum { QUIET_TICKS = 500 };

static char *const FRAMES[PARTS] = {"app.Tables.load:5",  "app.Cache.load:10", "app.Leak.add:20",
                                    "app.Work.handle:30", "app.Job.read:40",   "app.Sessions.open:50"};
static char *const ROOTS[PARTS] = {"static app.Tables.ALL",
                                   "static app.Cache.ALL",
                                   "static app.Leak.ALL",
                                   "local in app.Work.handle on thread worker",
                                   "local in app.Job.export on thread job",
                                   "static app.Sessions.ALL"};

struct run {
    const struct scenario *scenario;
    struct outcome outcome;
    uint64_t seed;
    double day_phase;
    double now_s;
    double kept_bytes[PARTS];
    double garbage_bytes;
    double garbage_share; /* of the room that is left */
    struct walk_credit credit;
    enum part parts; /* the last two are there only if the story has them */
    double stepped_at_s, next_step_s;
    uint64_t old_collections;
    struct segment *segment;
    struct trace_writer *writer;
};

double random_between(uint64_t *seed, double low, double high)
{
    return low + (high - low) * (double)random_below(seed, 1 << 30) / (1 << 30);
}

static void append(struct run *run, Oomen__Record *record)
{
    record->at_us = (uint64_t)(run->now_s * 1e6);
    if (!segment_append(run->segment, record)) {
        test_fail("a simulated record does not fit its segment");
    }
    model_apply(run->outcome.model, record);
}

#define RECORD(run, member, BODY, message)                                                                             \
    do {                                                                                                               \
        Oomen__Record record = OOMEN__RECORD__INIT;                                                                    \
        record.body_case = OOMEN__RECORD__BODY_##BODY;                                                                 \
        record.member = message;                                                                                       \
        append(run, &record);                                                                                          \
    } while (0)

static double total_kept_bytes(const struct run *run)
{
    double bytes = 0;
    for (enum part part = BASE; part < PARTS; part++) {
        bytes += run->kept_bytes[part];
    }
    return bytes;
}

static char *class_of(const struct run *run, enum part part)
{
    return part == LEAK && run->scenario->leak_class ? (char *)run->scenario->leak_class : "byte[]";
}

static uint32_t samples_of(const struct run *run, enum part part)
{
    return (uint32_t)(SAMPLES_IN_HEAP * run->kept_bytes[part] / run->scenario->limit_bytes);
}

static double story_s(const struct run *run)
{
    return run->now_s - run->scenario->quiet_s;
}

static void record_names(struct run *run)
{
    uint32_t text_ids[MAIN_TEXT];
    char *texts[MAIN_TEXT];
    uint32_t frames[PARTS][2];
    Oomen__Site sites[PARTS];
    Oomen__Site *site_list[PARTS];
    for (enum part part = BASE; part < PARTS; part++) {
        texts[TEXTS_PER_SITE * part] = class_of(run, part);
        texts[TEXTS_PER_SITE * part + 1] = FRAMES[part];
        frames[part][0] = TEXTS_PER_SITE * part + 2;
        frames[part][1] = MAIN_TEXT;
        oomen__site__init(site_list[part] = &sites[part]);
        sites[part].id = part + 1;
        sites[part].area = OOMEN__AREA__AREA_HEAP;
        SET(sites[part], class_text, TEXTS_PER_SITE * part + 1);
        sites[part].n_frame_texts = 2;
        sites[part].frame_texts = frames[part];
    }
    texts[MAIN_TEXT - 1] = "app.Main.main:7";
    for (uint32_t i = 0; i < MAIN_TEXT; i++) {
        text_ids[i] = i + 1;
    }
    Oomen__Names names = {PROTOBUF_C_MESSAGE_INIT(&oomen__names__descriptor),
                          MAIN_TEXT,
                          text_ids,
                          MAIN_TEXT,
                          texts,
                          run->parts,
                          site_list};
    RECORD(run, names, NAMES, &names);
}

static void record_totals(struct run *run)
{
    uint32_t ids[PARTS], samples[PARTS], ages[PARTS] = {0};
    uint64_t bytes[PARTS], objects[PARTS], allocated_bytes[PARTS], allocated_objects[PARTS];
    for (enum part part = BASE; part < PARTS; part++) {
        ids[part] = part + 1;
        bytes[part] = (uint64_t)run->kept_bytes[part];
        objects[part] = bytes[part] / OBJECT_BYTES;
        samples[part] = samples_of(run, part);
        allocated_bytes[part] = bytes[part] + (part == WORK ? (uint64_t)(run->now_s * 100 * MEGABYTE) : 0);
        allocated_objects[part] = allocated_bytes[part] / OBJECT_BYTES;
    }
    Oomen__SiteTotals totals = {PROTOBUF_C_MESSAGE_INIT(&oomen__site_totals__descriptor),
                                run->parts,
                                ids,
                                run->parts,
                                allocated_bytes,
                                run->parts,
                                allocated_objects,
                                run->parts,
                                bytes,
                                run->parts,
                                objects,
                                run->parts,
                                bytes,
                                run->parts,
                                samples,
                                run->parts,
                                ages};
    if (!run->scenario->lacks_sampler) {
        RECORD(run, site_totals, SITE_TOTALS, &totals);
    }
}

static void record_alerts(struct run *run)
{
    struct outcome *outcome = &run->outcome;
    for (Oomen__Alert alert; model_next_alert(outcome->model, &alert);) {
        const Oomen__Level before = model_forecast(outcome->model, alert.area).level;
        const bool is_warning = alert.level == OOMEN__LEVEL__LEVEL_WARNING;
        RECORD(run, alert, ALERT, &alert);
        if (before == OOMEN__LEVEL__LEVEL_NONE && outcome->warnings == 0) {
            outcome->first_watch_s = fmin(outcome->first_watch_s, story_s(run));
            outcome->last_watch_s = story_s(run);
        }
        if (before == OOMEN__LEVEL__LEVEL_WARNING) {
            outcome->repeats += is_warning;
            outcome->clearings += !is_warning;
        } else if (is_warning && outcome->warnings++ == 0) {
            outcome->first_warning_s = story_s(run);
            outcome->foretold_s = alert.seconds_left;
            model_say_warning(outcome->model, alert.area, outcome->warning, sizeof outcome->warning);
        }
    }
}

static void record_snapshot(struct run *run)
{
    Oomen__Gauge heap = OOMEN__GAUGE__INIT;
    heap.area = OOMEN__AREA__AREA_HEAP;
    SET(heap, used, (uint64_t)(total_kept_bytes(run) + run->garbage_bytes));
    SET(heap, limit, (uint64_t)run->scenario->limit_bytes);
    Oomen__Snapshot snapshot = OOMEN__SNAPSHOT__INIT;
    Oomen__Gauge old = OOMEN__GAUGE__INIT;
    old.area = OOMEN__AREA__AREA_OLD;
    SET(old, limit, (uint64_t)(run->scenario->limit_bytes * 2 / 3));
    Oomen__Gauge eden = OOMEN__GAUGE__INIT;
    eden.area = OOMEN__AREA__AREA_EDEN;
    SET(eden, committed, (uint64_t)(run->scenario->limit_bytes * (1.0 / 3 - run->scenario->idle_young)));
    snapshot.n_gauges = run->scenario->idle_young > 0 ? 3 : 1;
    snapshot.gauges = (Oomen__Gauge *[]){&heap, &old, &eden};
    SET(snapshot, old_collections, run->old_collections);
    SET(snapshot, soft_references, run->scenario->garbage_is_soft ? (uint64_t)(run->garbage_share * 5000) : 0);
    RECORD(run, snapshot, SNAPSHOT, &snapshot);
}

static double walk_cost_s(const struct run *run)
{
    return run->scenario->walk_s * total_kept_bytes(run) / run->scenario->limit_bytes;
}

static void describe_owner(const struct run *run, enum part part, Oomen__Owner *owner)
{
    const bool is_work = part == WORK || part == BATCH;
    oomen__owner__init(owner);
    owner->field = ROOTS[part];
    SET(*owner, root, is_work ? OOMEN__ROOT_KIND__ROOT_LOCAL : OOMEN__ROOT_KIND__ROOT_STATIC);
    SET(*owner, tenure, is_work ? OOMEN__TENURE__TENURE_WORK : OOMEN__TENURE__TENURE_LASTING);
    SET(*owner, is_root, true);
    SET(*owner, instances, 1);
    SET(*owner, bytes, (uint64_t)run->kept_bytes[part]);
    SET(*owner, entries, owner->bytes / OBJECT_BYTES);
    SET(*owner, is_spread, true);
    SET(*owner, fans_out, true);
    if (part == CACHE && run->scenario->cache_is_bounded) {
        SET(*owner, bound, (uint64_t)(run->scenario->cache * run->scenario->limit_bytes) / OBJECT_BYTES);
    }
}

/* As a real walk does, it leaves out what is small. */
static void record_walk(struct run *run)
{
    Oomen__Holder holders[PARTS], *holder_list[PARTS];
    Oomen__Owner owners[PARTS], *owner_list[PARTS];
    char *steps[PARTS][3];
    uint32_t site_ids[PARTS], samples[PARTS];
    Oomen__Walk walk = OOMEN__WALK__INIT;
    walk.holders = holder_list;
    walk.owners = owner_list;
    for (enum part part = BASE; part < PARTS; part++) {
        if (run->kept_bytes[part] < total_kept_bytes(run) / 200) {
            continue;
        }
        Oomen__Holder *holder = holder_list[walk.n_holders++] = &holders[part];
        oomen__holder__init(holder);
        steps[part][0] = ROOTS[part];
        steps[part][1] = "java.util.HashMap.table";
        steps[part][2] = "java.util.HashMap$Node.value";
        holder->n_steps = 3;
        holder->steps = steps[part];
        holder->class_name = class_of(run, part);
        SET(*holder, bytes, (uint64_t)run->kept_bytes[part]);
        SET(*holder, objects, holder->bytes / OBJECT_BYTES);
        SET(*holder, owner, (uint32_t)walk.n_owners);
        site_ids[part] = part + 1;
        samples[part] = samples_of(run, part);
        holder->n_site_ids = holder->n_site_samples = !run->scenario->lacks_sampler && samples[part] > 0;
        holder->site_ids = &site_ids[part];
        holder->site_samples = &samples[part];
        describe_owner(run, part, owner_list[walk.n_owners++] = &owners[part]);
    }
    SET(walk, duration_us, (uint64_t)(walk_cost_s(run) * 1e6));
    SET(walk, strong_bytes, (uint64_t)total_kept_bytes(run));
    SET(walk, soft_bytes, run->scenario->garbage_is_soft ? (uint64_t)run->garbage_bytes : 0);
    RECORD(run, walk, WALK, &walk);
    run->outcome.walks++;
    walk_credit_spend(&run->credit, walk.duration_us, true);
}

static void flush(const struct run *run)
{
    if (run->writer && trace_writer_put_segment(run->writer, run->segment) != 0) {
        test_fail("cannot write the simulated trace");
    }
}

static void open_segment(struct run *run)
{
    Oomen__Checkpoint *checkpoint = model_checkpoint(run->outcome.model, segment_capacity_bytes(run->segment) / 4);
    RECORD(run, checkpoint, CHECKPOINT, checkpoint);
    oomen__checkpoint__free_unpacked(checkpoint, NULL);
    record_names(run);
    run->outcome.segments++;
}

static double batch_share(const struct scenario *s, double now_s)
{
    const double phase = s->batch > 0 ? fmod(now_s / s->batch_period_s, 1) / (1 - s->batch_idle) : 0;
    return phase < 1 ? s->batch * phase : 0;
}

static void move_memory(struct run *run)
{
    const struct scenario *s = run->scenario;
    const double now_s = story_s(run);
    if (now_s >= run->next_step_s) {
        run->stepped_at_s = now_s;
        run->next_step_s = now_s + s->leak_step_s * random_between(&run->seed, 0.5, 1.5);
    }
    const double shares[PARTS] = {
        [BASE] = s->base + (now_s > 0 && now_s >= s->step_at_s ? s->step : 0),
        [CACHE] = s->cache > 0 ? s->cache * fmin(fmax(now_s, 0) / s->cache_fill_s, 1) : 0,
        [LEAK] = s->leak_per_s * fmax(run->stepped_at_s - s->leak_onset_s, 0),
        [WORK] = random_between(&run->seed, 0, s->noise),
        [BATCH] = batch_share(s, fmax(now_s, 0)),
        [DAILY] = s->daily * (1 - cos(2 * M_PI * (run->now_s / DAY_S + run->day_phase))) / 2,
    };
    for (enum part part = BASE; part < PARTS; part++) {
        run->kept_bytes[part] = shares[part] * s->limit_bytes;
    }
}

/* Every tick has a collection. Without walks it is a whole cycle, as under ZGC, which leaves only soft garbage. */
static void collect(struct run *run)
{
    const struct scenario *s = run->scenario;
    run->garbage_share += s->garbage_period_s > 0 ? s->tick_s / s->garbage_period_s : 0;
    const bool is_full = run->garbage_share >= 1;
    if (is_full || (s->walk_s == 0 && !s->garbage_is_soft)) {
        run->garbage_share = 0;
    }
    run->old_collections += is_full || s->walk_s == 0;
    run->garbage_bytes =
        s->gaps * total_kept_bytes(run) + run->garbage_share * fmax(0.95 * s->limit_bytes - total_kept_bytes(run), 0);
    Oomen__Gc gc = OOMEN__GC__INIT;
    SET(gc, kind,
        s->walk_s == 0 ? OOMEN__GC_KIND__GC_CYCLE_END
        : is_full      ? OOMEN__GC_KIND__GC_FULL
                       : OOMEN__GC_KIND__GC_YOUNG);
    SET(gc, pause_us, 1000);
    SET(gc, heap_after_bytes, (uint64_t)(total_kept_bytes(run) + run->garbage_bytes));
    SET(gc, heap_before_bytes, (uint64_t)s->limit_bytes);
    RECORD(run, gc, GC, &gc);
}

static void run_out(struct run *run)
{
    Oomen__Failure failure = OOMEN__FAILURE__INIT;
    failure.area = OOMEN__AREA__AREA_HEAP;
    failure.message = "Java heap space";
    failure.thread = "worker";
    failure.n_stack = 1;
    failure.stack = (char **)&FRAMES[WORK];
    SET(failure, request_bytes, OBJECT_BYTES);
    SET(failure, count, 1);
    RECORD(run, failure, FAILURE, &failure);
    if (run->scenario->walk_s > 0) {
        record_walk(run);
    }
    record_snapshot(run);
    run->outcome.failed_s = story_s(run);
    model_say_verdict(run->outcome.model, failure.area, run->outcome.verdict, sizeof run->outcome.verdict);
}

static void tick(struct run *run)
{
    if (segment_room_bytes(run->segment) < SEGMENT_MIN_BYTES / 8) {
        flush(run);
        segment_restart(run->segment, (uint64_t)(run->now_s * 1e6));
        open_segment(run);
    }
    move_memory(run);
    collect(run);
    record_totals(run);
    if ((1 + run->scenario->gaps) * total_kept_bytes(run) >=
        (1 - run->scenario->idle_young) * run->scenario->limit_bytes) {
        run_out(run);
        return;
    }
    record_snapshot(run);
    const enum model_walk_need need = model_walk_need(run->outcome.model);
    if (need != MODEL_WALK_NONE &&
        walk_credit_allows(&run->credit, (uint64_t)(run->now_s * 1e6), need == MODEL_WALK_URGENT)) {
        record_walk(run);
    }
    record_alerts(run);
}

struct outcome simulate(const struct scenario *scenario)
{
    const uint64_t maxsize_bytes = scenario->maxsize_bytes ? scenario->maxsize_bytes : 64 << 20;
    const int fd = scenario->trace_path ? open(scenario->trace_path, O_RDWR | O_CREAT | O_TRUNC, 0600) : -1;
    struct run run = {
        .scenario = scenario,
        .outcome = {model_new(), NAN, NAN, NAN, NAN, NAN},
        .seed = scenario->seed,
        .parts = scenario->batch > 0 || scenario->daily > 0 ? PARTS : BATCH,
        .segment = segment_new(scenario->seed + 1, segment_capacity_for(maxsize_bytes), 0),
        .writer = fd >= 0 ? trace_writer_new(fd, maxsize_bytes) : NULL,
    };
    run.day_phase = random_between(&run.seed, 0, 1);
    open_segment(&run);
    Oomen__Jvm jvm = OOMEN__JVM__INIT;
    jvm.service = "Simulated";
    jvm.version = "17";
    jvm.collector = scenario->walk_s > 0 && scenario->gaps == 0 ? "Parallel" : "ZGC";
    SET(jvm, pid, 4711);
    SET(jvm, walks_heap, scenario->walk_s > 0);
    SET(jvm, samples_allocations, !scenario->lacks_sampler);
    Oomen__Expectation expectation = OOMEN__EXPECTATION__INIT;
    expectation.field = "Cache.ALL";
    expectation.bytes = (uint64_t)(scenario->cache * scenario->limit_bytes);
    jvm.expectations = (Oomen__Expectation *[]){&expectation};
    jvm.n_expectations = scenario->cache_is_expected;
    RECORD(&run, jvm, JVM, &jvm);
    for (int count = 1; scenario->quiet_s > 0 && count <= QUIET_TICKS; count++) {
        run.now_s = scenario->quiet_s * count / QUIET_TICKS;
        tick(&run);
    }
    for (long count = 1; story_s(&run) < scenario->duration_s && isnan(run.outcome.failed_s); count++) {
        run.now_s = scenario->quiet_s + (double)count * scenario->tick_s;
        tick(&run);
    }
    if (!scenario->is_killed) {
        Oomen__End end = OOMEN__END__INIT;
        SET(end, exited, true);
        RECORD(&run, end, END, &end);
    }
    flush(&run);
    trace_writer_free(run.writer);
    segment_free(run.segment);
    if (fd >= 0) {
        close(fd);
    }
    return run.outcome;
}

struct scenario late_leak(double duration_s)
{
    return (struct scenario){.limit_bytes = 100 * MEGABYTE,
                             .duration_s = duration_s,
                             .tick_s = 0.25,
                             .cache = 0.4,
                             .cache_fill_s = 1,
                             .leak_onset_s = 20,
                             .leak_per_s = 0.01,
                             .walk_s = 0.02,
                             .trace_path = "run.trace"};
}
