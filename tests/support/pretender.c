#include "tests/support/pretender.h"

#include "model/model.h"
#include "tests/support/harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { STACK_DEPTH = 12, METHODS = 64, SITES_PER_SECOND = 40, MB = 1 << 20, DRAIN_MS = 20000 };

struct pretender {
    struct pretender_plan plan;
    struct sinks *sinks;
    struct segment *segment;
    struct model *model;
    uint64_t second;
};

#define PUT(pretender, NAME, field, body)                                                                              \
    put(pretender, (Oomen__Record){PROTOBUF_C_MESSAGE_INIT(&oomen__record__descriptor),                                \
                                   .body_case = OOMEN__RECORD__BODY_##NAME, .field = (body)})
#define SET(message, field, value) ((message).has_##field = true, (message).field = (value))

static void put(struct pretender *pretender, Oomen__Record record)
{
    record.at_us = pretender->second * 1000000;
    if (!segment_append(pretender->segment, &record))
        test_fail("the pretender's segment is too small for its plan");
    model_apply(pretender->model, &record);
}

static uint64_t leaked_bytes(const struct pretender *pretender)
{
    return pretender->second * pretender->plan.leak_bytes_per_s;
}

static void put_jvm(struct pretender *pretender)
{
    Oomen__Jvm jvm = OOMEN__JVM__INIT;
    jvm.service = (char *)pretender->plan.service;
    jvm.version = "17.0.15";
    jvm.collector = "G1";
    jvm.host = "testhost";
    SET(jvm, pid, PRETENDER_PID);
    SET(jvm, start_epoch_ms, PRETENDER_START_EPOCH_S * 1000ULL);
    SET(jvm, samples_allocations, true);
    SET(jvm, region_bytes, MB);
    PUT(pretender, JVM, jvm, &jvm);
}

/* Text 1 is the leaking class, 2 the class of all other sites, and the rest are frames. */
static void put_names(struct pretender *pretender)
{
    char frames[METHODS][48];
    char *texts[METHODS] = {(char *)pretender->plan.service, "byte[]"};
    uint32_t ids[METHODS];
    for (uint32_t i = 0; i < METHODS; i++) {
        ids[i] = i + 1;
        snprintf(frames[i], sizeof frames[i], "com.example.Service%u.handle:%u", i, 10 + i);
        texts[i] = texts[i] ? texts[i] : frames[i];
    }
    Oomen__Names names = OOMEN__NAMES__INIT;
    names.n_text_ids = names.n_texts = METHODS;
    names.text_ids = ids;
    names.texts = texts;
    PUT(pretender, NAMES, names, &names);

    for (uint32_t id = 1; id <= pretender->plan.sites; id++) {
        uint32_t stack[STACK_DEPTH];
        uint64_t seed = id;
        for (int depth = 0; depth < STACK_DEPTH; depth++)
            stack[depth] = 3 + (uint32_t)random_below(&seed, METHODS - 2);
        Oomen__Site site = OOMEN__SITE__INIT;
        site.id = id;
        site.area = OOMEN__AREA__AREA_HEAP;
        SET(site, class_text, id == 1 ? 1 : 2);
        site.n_frame_texts = STACK_DEPTH;
        site.frame_texts = stack;
        names = (Oomen__Names)OOMEN__NAMES__INIT;
        names.n_sites = 1;
        names.sites = (Oomen__Site *[]){&site};
        PUT(pretender, NAMES, names, &names);
    }
}

/* Site 1, which has the leak, and the sites from `first` on. */
static void put_totals(struct pretender *pretender, uint32_t first)
{
    uint32_t ids[SITES_PER_SECOND + 1];
    uint32_t samples[SITES_PER_SECOND + 1];
    uint64_t allocated[SITES_PER_SECOND + 1];
    uint64_t live[SITES_PER_SECOND + 1];
    uint64_t objects[SITES_PER_SECOND + 1];
    size_t n = 0;
    for (uint32_t id = 1; id <= pretender->plan.sites && n <= SITES_PER_SECOND; id = id == 1 ? first : id + 1, n++) {
        ids[n] = id;
        live[n] = PRETENDER_HEAP_BASE_BYTES / pretender->plan.sites + (id == 1 ? leaked_bytes(pretender) : 0);
        allocated[n] = live[n] + pretender->second * 4096;
        objects[n] = live[n] / 1024;
        samples[n] = (uint32_t)(live[n] / (MB / 2)) + 1;
    }
    Oomen__SiteTotals totals = {PROTOBUF_C_MESSAGE_INIT(&oomen__site_totals__descriptor),
                                n,
                                ids,
                                n,
                                allocated,
                                n,
                                objects,
                                n,
                                live,
                                n,
                                objects,
                                n,
                                live,
                                n,
                                samples,
                                n,
                                samples};
    PUT(pretender, SITE_TOTALS, site_totals, &totals);
}

static void put_details(struct pretender *pretender)
{
    Oomen__Regions regions = {PROTOBUF_C_MESSAGE_INIT(&oomen__regions__descriptor),
                              4,
                              (uint32_t[]){60, 2, 1, 961},
                              4,
                              (uint32_t[]){OOMEN__REGION_KIND__REGION_OLD, OOMEN__REGION_KIND__REGION_EDEN,
                                           OOMEN__REGION_KIND__REGION_HUMONGOUS, OOMEN__REGION_KIND__REGION_FREE},
                              4,
                              (uint32_t[]){MB, MB / 4, MB / 2, 0}};
    PUT(pretender, REGIONS, regions, &regions);

    Oomen__Ages ages = OOMEN__AGES__INIT;
    ages.n_bytes = 16;
    ages.bytes = (uint64_t[16]){0, MB, MB / 2};
    SET(ages, tenuring_threshold, 15);
    PUT(pretender, AGES, ages, &ages);

    Oomen__Thread java = OOMEN__THREAD__INIT;
    java.name = "main";
    java.state = "RUNNABLE";
    java.method = "com.example.Main.main";
    Oomen__Thread native = java;
    native.name = (char *)pretender->plan.service;
    native.method = "java.lang.Thread.sleep";
    SET(java, bci, 7);
    SET(java, line, 20);
    Oomen__Threads threads = OOMEN__THREADS__INIT;
    threads.n_threads = 2;
    threads.threads = (Oomen__Thread *[]){&java, &native};
    PUT(pretender, THREADS, threads, &threads);
}

static void put_snapshot(struct pretender *pretender)
{
    Oomen__Gauge heap = OOMEN__GAUGE__INIT;
    heap.area = OOMEN__AREA__AREA_HEAP;
    SET(heap, used, PRETENDER_HEAP_BASE_BYTES + leaked_bytes(pretender));
    SET(heap, committed, PRETENDER_HEAP_LIMIT_BYTES);
    SET(heap, limit, PRETENDER_HEAP_LIMIT_BYTES);
    Oomen__Gauge metaspace = OOMEN__GAUGE__INIT;
    metaspace.area = OOMEN__AREA__AREA_METASPACE;
    SET(metaspace, used, 20 * MB);
    Oomen__Snapshot snapshot = OOMEN__SNAPSHOT__INIT;
    snapshot.n_gauges = 2;
    snapshot.gauges = (Oomen__Gauge *[]){&heap, &metaspace};
    SET(snapshot, old_collections, pretender->second);
    PUT(pretender, SNAPSHOT, snapshot, &snapshot);
    for (Oomen__Alert alert = OOMEN__ALERT__INIT; model_next_alert(pretender->model, &alert);)
        PUT(pretender, ALERT, alert, &alert);
}

static void open_segment(struct pretender *pretender)
{
    Oomen__Checkpoint *checkpoint = model_checkpoint(pretender->model, segment_capacity_bytes(pretender->segment) / 4);
    PUT(pretender, CHECKPOINT, checkpoint, checkpoint);
    oomen__checkpoint__free_unpacked(checkpoint, NULL);
    put_jvm(pretender);
    put_names(pretender);
    for (uint32_t first = 2; first <= pretender->plan.sites; first += SITES_PER_SECOND)
        put_totals(pretender, first);
    put_details(pretender);
    put_snapshot(pretender);
}

struct pretender *pretender_start(const struct pretender_plan *plan)
{
    struct pretender *pretender = calloc(1, sizeof *pretender);
    struct pretender_plan *own = &pretender->plan;
    *own = *plan;
    own->sinks.maxsize_bytes = plan->sinks.maxsize_bytes ? plan->sinks.maxsize_bytes : 64 * MB;
    own->sinks.start_epoch_ms = PRETENDER_START_EPOCH_S * 1000ULL;
    own->service = plan->service ? plan->service : "Pretender";
    own->sites = plan->sites ? plan->sites : 50;
    pretender->sinks = sinks_open(&own->sinks);
    pretender->segment = segment_new(plan->run_id, segment_capacity_for(own->sinks.maxsize_bytes), 0);
    pretender->model = model_new();
    open_segment(pretender);
    sinks_flush(pretender->sinks, pretender->segment);
    return pretender;
}

uint64_t pretender_run(struct pretender *pretender, uint64_t seconds)
{
    for (uint64_t i = 0; i < seconds; i++) {
        pretender->second++;
        Oomen__Gc gc = OOMEN__GC__INIT;
        SET(gc, kind, OOMEN__GC_KIND__GC_FULL);
        SET(gc, pause_us, 2000);
        SET(gc, heap_after_bytes, PRETENDER_HEAP_BASE_BYTES + leaked_bytes(pretender));
        SET(gc, heap_before_bytes, gc.heap_after_bytes + 8 * MB);
        PUT(pretender, GC, gc, &gc);
        put_totals(pretender, 2 + (uint32_t)(pretender->second * SITES_PER_SECOND % pretender->plan.sites));
        put_snapshot(pretender);
        if (segment_room_bytes(pretender->segment) < 2048) {
            sinks_flush(pretender->sinks, pretender->segment);
            segment_restart(pretender->segment, pretender->second * 1000000);
            open_segment(pretender);
        }
        sinks_flush(pretender->sinks, pretender->segment);
    }
    return pretender->second;
}

uint64_t pretender_run_to_segment(struct pretender *pretender, uint32_t sequence)
{
    while (segment_header(pretender->segment)->sequence < sequence)
        pretender_run(pretender, 1);
    return pretender->second;
}

void pretender_fail(struct pretender *pretender)
{
    Oomen__Failure failure = OOMEN__FAILURE__INIT;
    failure.area = OOMEN__AREA__AREA_HEAP;
    failure.message = "Java heap space";
    SET(failure, count, 1);
    PUT(pretender, FAILURE, failure, &failure);
    put_snapshot(pretender);
}

void pretender_drain(struct pretender *pretender)
{
    sinks_drain(pretender->sinks, pretender->segment, DRAIN_MS);
}

void pretender_stop(struct pretender *pretender, bool exits)
{
    Oomen__End end = OOMEN__END__INIT;
    SET(end, exited, true);
    if (exits)
        PUT(pretender, END, end, &end);
    pretender_drain(pretender);
    sinks_close(pretender->sinks);
    segment_free(pretender->segment);
    model_free(pretender->model);
    free(pretender);
}

void pretender_write(const char *path, struct pretender_plan plan, uint64_t seconds)
{
    plan.sinks.file = path;
    struct pretender *pretender = pretender_start(&plan);
    pretender_run(pretender, seconds);
    pretender_stop(pretender, true);
}
