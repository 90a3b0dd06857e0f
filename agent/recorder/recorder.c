#include "agent/recorder/recorder.h"

#include "agent/heap/census.h"
#include "agent/heap/walk_budget.h"
#include "agent/hotspot/counters.h"
#include "agent/hotspot/hotspot.h"
#include "agent/os/clock.h"
#include "agent/os/notes.h"
#include "agent/probes/allocations.h"
#include "agent/probes/areas.h"
#include "agent/probes/code_cache.h"
#include "agent/probes/failures.h"
#include "agent/probes/gc.h"
#include "agent/probes/identity.h"
#include "agent/probes/launched.h"
#include "agent/probes/regions.h"
#include "agent/recorder/alert_log.h"
#include "agent/recorder/live_samples.h"
#include "agent/recorder/site_writer.h"
#include "agent/recorder/trace_output.h"
#include "agent/recorder/walk_merge.h"
#include "agent/shared/host.h"
#include "agent/shared/sample_slots.h"
#include "agent/sinks/log.h"

#include "agent/probes/overflows.h"
#include "agent/recorder/repeats.h"
#include "agent/recorder/sampled_ages.h"
#include "agent/recorder/thrashing_verdict.h"
#include "agent/recorder/thread_labels.h"
#include "agent/recorder/worker_plan.h"
#include "agent/shared/latest.h"
#include "agent/shared/worker_requests.h"
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    STACK_BYTES = 512 * 1024,
    NEAR_LIMIT_PERIOD_MS = 100,
    RISING_FAST_PERIOD_MS = 500,
    BUSY_PERIOD_MS = 800,
    IDLE_PERIOD_MS = 900,
    EARLY_S = 3,            /* a JVM this young may fail before the model has a trend */
    CHECK_WAIT_MS = 200,    /* to learn which of the last samples before a failure were garbage */
    EVIDENCE_WAIT_MS = 500, /* the model judges a failure at the next Snapshot, so that waits for the walk */
    SYMBOLS_DELAY_MS = 90,  /* out of the way of the JVM's start */
    FLEETING_MS = 1000,
    HELD_UP_S = 3,
};

static struct {
    struct area_readings areas;
    uint64_t next_tick_us, hold_until_us, awake_by_us, missed_snapshots;
    uint32_t verdicts_due; /* a bit per area */
    uint32_t swept_cycles;
    size_t noted;
    bool was_live, saw_activity, has_failed, has_ended, has_announced;
} recorder;

static pthread_mutex_t path_lock = PTHREAD_MUTEX_INITIALIZER;
static char trace_path[OPTION_TEXT_BYTES];

void recorder_trace_path(char *path, size_t size_bytes)
{
    pthread_mutex_lock(&path_lock);
    (void)snprintf(path, size_bytes, "%s", trace_path);
    pthread_mutex_unlock(&path_lock);
}

static void write_identity_if_changed(void)
{
    char *notes[NOTES_MAX];
    const size_t noted = notes_list(notes) + 1;
    const char *path = trace_output_path() ? trace_output_path() : "";
    const bool is_live = host.is_live;
    if (noted == recorder.noted && is_live == recorder.was_live && strcmp(path, trace_path) == 0)
        return;
    recorder.noted = noted;
    recorder.was_live = is_live;
    pthread_mutex_lock(&path_lock);
    (void)snprintf(trace_path, sizeof trace_path, "%s", path);
    pthread_mutex_unlock(&path_lock);
    struct identity identity;
    Oomen__Jvm *jvm = identity_read(&identity, path);
    launched_describe(jvm);
    TRACE_OUTPUT_WRITE(jvm, JVM, jvm);
}

static void write_snapshot(void)
{
    Oomen__Snapshot *snapshot = &recorder.areas.snapshot;
    SET(snapshot, dropped,
        inbox_dropped() + live_samples_dropped() + trace_output_dropped() + recorder.missed_snapshots);
    if (latest.sampling_interval_bytes)
        SET(snapshot, sampling_interval_bytes, latest.sampling_interval_bytes);
    if (latest.sampling_interval_bytes && !snapshot->has_allocated_bytes)
        SET(snapshot, allocated_bytes, live_samples_allocated_bytes());
    TRACE_OUTPUT_WRITE(snapshot, SNAPSHOT, snapshot);
}

static void open_segment(void)
{
    if (trace_output_segment_number() == 1) {
        write_identity_if_changed();
        areas_read(&recorder.areas, false);
    }
    site_writer_write(SITES_OPENING, recorder.areas.bytes_per_class);
    write_snapshot();
}

static void write_sites(enum site_scope scope)
{
    live_samples_estimate(recorder.areas.bytes_per_class);
    thread_labels_apply();
    site_writer_write(scope, recorder.areas.bytes_per_class);
}

static void write_ages(bool is_exact)
{
    struct age_table table;
    if (!gc_read_ages(&table, is_exact))
        return;
    if (table.ages.n_bytes == 0 && sampled_ages_read(table.bytes, is_exact))
        table.ages.n_bytes = HEADER_AGES;
    TRACE_OUTPUT_WRITE(ages, AGES, &table.ages);
}

/* Records everything as it is now. An exact observation also writes what would otherwise wait its turn. */
static void observe(bool is_exact)
{
    if (hotspot_has(HOTSPOT_TABLES) && (is_exact ? recorder.has_failed : clock_us() >= MS_US(SYMBOLS_DELAY_MS)))
        counters_open_symbols();
    write_identity_if_changed();
    areas_read(&recorder.areas, is_exact);
    write_sites(is_exact ? SITES_EXACT : SITES_CHANGED);
    Oomen__Regions *regions = regions_read(is_exact);
    if (regions)
        TRACE_OUTPUT_WRITE(regions, REGIONS, regions);
    write_ages(is_exact);
    write_snapshot();
}

static void note_size_of(const Oomen__Failure *failure)
{
    repeats_note_failure(failure->area, model_is_oversized(trace_output_model(), failure),
                         model_failure_wants_walk(trace_output_model(), failure));
}

/* The state at the moment of a failure is written first, unless the failure is a repeat. */
static void write_failure(Oomen__Record *record, bool awaits_walk)
{
    Oomen__Failure *failure = record->failure;
    recorder.has_failed = true;
    if ((failure->count <= 1 || awaits_walk) && !recorder.has_ended) {
        trace_output_make_room(2 * inbox_record_limit_bytes());
        if (failure->area == OOMEN__AREA__AREA_HEAP)
            sample_slots_await_check(clock_us() + MS_US(CHECK_WAIT_MS));
        observe(true);
        recorder.hold_until_us = clock_us() + MS_US(EVIDENCE_WAIT_MS) + walk_budget_at_failure_us();
    }
    const Oomen__Gauge *gauge = areas_gauge(&recorder.areas, failure->area);
    if (gauge && !failure->has_used)
        SET_KNOWN(failure, used, gauge->has_used ? gauge->used : UNKNOWN);
    if (gauge && !failure->has_limit)
        SET_KNOWN(failure, limit, gauge->has_limit ? gauge->limit : UNKNOWN);
    note_size_of(failure); /* the limit may be known only now */
    trace_output_write(record);
}

static void record_failure(Oomen__Record *record)
{
    write_failure(record, false);
}

static void take_failure(const struct failure_message *message, size_t size_bytes)
{
    Oomen__Record *record = oomen__record__unpack(NULL, size_bytes - sizeof *message, message->packed_record);
    if (!record)
        return;
    const Oomen__Area area = record->failure->area;
    note_size_of(record->failure);
    write_failure(record, repeats_would_walk(area, message->can_walk));
    inbox_reply(area, repeats_reply(area, message->can_walk));
    oomen__record__free_unpacked(record, NULL);
}

static void record_repeats(bool is_ending)
{
    failures_record_repeats(record_failure, is_ending);
    overflows_record_repeats(record_failure);
}

static void write_census(struct census *census)
{
    TRACE_OUTPUT_WRITE(census, CENSUS, &census->census);
    census_free(census);
}

static void review_heap_census(bool is_urged)
{
    struct census census;
    if (census_take_if_due(&census, is_urged))
        write_census(&census);
}

static void review_code_cache(void)
{
    Oomen__Failure failure;
    struct census census;
    const bool has_filled = code_cache_find_failure(&failure);
    if ((has_filled || model_wants_attribution(trace_output_model(), OOMEN__AREA__AREA_CODE_CACHE)) &&
        code_cache_take_census(&census, has_filled))
        write_census(&census);
    if (!has_filled)
        return;
    record_failure(RECORD_OF(failure, FAILURE, &failure));
    inbox_request_verdict(failure.area, false);
}

static void record_end(Oomen__Record *record)
{
    if (!recorder.has_ended) {
        record_repeats(true);
        review_heap_census(true);
        observe(true);
        review_code_cache();
    }
    recorder.has_ended = true;
    if (!recorder.has_failed && !record->end->has_signal && !record->end->crashed && clock_us() < MS_US(FLEETING_MS))
        trace_output_discard();
    trace_output_write(record);
}

static void take_record(const void *packed, size_t size_bytes)
{
    Oomen__Record *record = oomen__record__unpack(NULL, size_bytes, packed);
    if (!record)
        return;
    if (record->body_case == OOMEN__RECORD__BODY_FAILURE)
        record_failure(record);
    else if (record->body_case == OOMEN__RECORD__BODY_END)
        record_end(record);
    else
        trace_output_write(record);
    oomen__record__free_unpacked(record, NULL);
}

static void take_walk(struct walk_result *result)
{
    walk_merge_samples(result);
    write_sites(SITES_CHANGED);
    walk_merge_write(result);
    if (result->walk.held_still)
        thrashing_verdict_note_walk();
    walker_free(result);
    recorder.next_tick_us = 0; /* a warning may be waiting for it */
}

static void take_message(uint32_t type, const void *message, size_t size_bytes)
{
    recorder.saw_activity = true;
    switch ((enum message_type)type) {
    case MESSAGE_RECORD:
        take_record(message, size_bytes);
        break;
    case MESSAGE_FRAME:
        site_table_add_frame(message, size_bytes);
        break;
    case MESSAGE_STACK:
        site_table_add_stack(message);
        break;
    case MESSAGE_SAMPLE:
        allocations_note_cost(message);
        live_samples_add(message);
        break;
    case MESSAGE_THREAD:
        thread_labels_note_start(message);
        break;
    case MESSAGE_WALK:
        take_walk(*(struct walk_result *const *)message);
        break;
    case MESSAGE_VERDICT:
        repeats_note_evidence(message);
        recorder.verdicts_due |= 1U << ((const struct verdict_message *)message)->area;
        break;
    case MESSAGE_FAILURE:
        take_failure(message, size_bytes);
        break;
    case MESSAGE_LOG_LINE:
        log_say("%s", (const char *)message);
        break;
    }
}

static void give_verdicts(void)
{
    observe(true);
    trace_output_flush(true);
    write_identity_if_changed();
    for (uint32_t due = recorder.verdicts_due; due; due &= due - 1) {
        const Oomen__Area area = (Oomen__Area)__builtin_ctz(due);
        alert_log_verdict(area);
    }
    recorder.verdicts_due = 0;
    recorder.hold_until_us = 0;
}

static void announce_default_file(void)
{
    if (recorder.has_announced || clock_us() < MS_US(FLEETING_MS))
        return;
    recorder.has_announced = true;
    if (!*host.options.file && trace_output_path())
        log_say("recording to %s", trace_output_path());
}

static void tick(void)
{
    review_heap_census(false);
    if (launched_review())
        recorder.noted = 0; /* so that the identity is written again */
    observe(false);
    record_repeats(false);
    review_code_cache();
    const bool has_new_alert = alert_log_review();
    const struct model *model = trace_output_model();
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++)
        if (model_has_recovered(model, MODEL_FORECAST_AREAS[i]))
            repeats_note_recovery(MODEL_FORECAST_AREAS[i]);
    Oomen__Failure thrashing;
    const bool has_failed = model_next_failure(model, &thrashing);
    thrashing_verdict_review(model_expects_failure(model) && host.options.holders && walker_is_possible(), has_failed);
    if (has_failed)
        record_failure(RECORD_OF(failure, FAILURE, &thrashing));
    const bool is_urgent = clock_us() < host.attached_at_us + SECONDS_US(EARLY_S) || model_is_near_limit(model);
    const uint64_t period_ms = is_urgent                     ? NEAR_LIMIT_PERIOD_MS
                               : model_is_rising_fast(model) ? RISING_FAST_PERIOD_MS
                               : recorder.saw_activity       ? BUSY_PERIOD_MS
                                                             : IDLE_PERIOD_MS;
    recorder.next_tick_us = clock_us() + MS_US(period_ms);
    recorder.saw_activity = false;
    if (host.is_live) {
        allocations_review_interval(model_heap_is_calm(model));
        worker_plan(model, has_new_alert, recorder.next_tick_us);
    }
    announce_default_file();
}

static void sweep_after_collection(void)
{
    gc_poll();
    if (sample_slots_known_cycles() != recorder.swept_cycles) {
        recorder.swept_cycles = sample_slots_known_cycles();
        live_samples_sweep();
    }
    if (sample_slots_need_upkeep())
        worker_request(WORKER_UPKEEP);
}

static void count_missed_snapshots(void)
{
    const uint64_t late_us = excess(clock_us(), recorder.awake_by_us);
    if (recorder.awake_by_us && late_us >= SECONDS_US(HELD_UP_S)) {
        recorder.missed_snapshots += late_us / MS_US(IDLE_PERIOD_MS);
        notes_add("Recording stood still for over %d s, as when the process is suspended or the disk hangs. The "
                  "snapshots that it missed count as dropped.",
                  HELD_UP_S);
    }
}

static void sleep_until(uint64_t due_us)
{
    count_missed_snapshots();
    recorder.awake_by_us = most(due_us, clock_us());
    inbox_sleep(due_us);
    count_missed_snapshots();
    recorder.awake_by_us = clock_us();
}

static void *run(void *unused)
{
    pthread_setname_np(pthread_self(), "oomen-recorder");
    if (!trace_output_open(open_segment)) {
        host.is_recording = false;
        log_say("there is not enough memory to record");
        return unused;
    }
    recorder.next_tick_us = clock_us() + MS_US(NEAR_LIMIT_PERIOD_MS);
    for (;;) {
        const uint64_t due_us = most(recorder.next_tick_us, recorder.hold_until_us);
        sleep_until(least(least(due_us, thrashing_verdict_due_us()), clock_us() + gc_poll_period_us()));
        const bool is_crowded = site_table_is_crowded();
        if (is_crowded)
            inbox_forget_all();
        const uint32_t ticket = inbox_drain(take_message);
        sweep_after_collection();
        if (is_crowded)
            site_table_prune();
        if (host.is_live && !recorder.was_live)
            recorder.next_tick_us = 0;
        const bool is_due = !recorder.has_ended && clock_us() >= most(recorder.next_tick_us, recorder.hold_until_us);
        if (is_due)
            tick();
        inbox_drain(take_message); /* a failure that the tick itself found has its verdict here */
        recorder.verdicts_due |= (uint32_t)thrashing_verdict_take() << OOMEN__AREA__AREA_HEAP;
        if (recorder.verdicts_due)
            give_verdicts();
        if (is_due || ticket)
            trace_output_flush(ticket != 0);
        if (ticket) {
            write_identity_if_changed(); /* whoever waits may want the trace's path */
            inbox_answer(ticket);
        }
        if (recorder.has_ended)
            recorder.next_tick_us = clock_us() + MS_US(IDLE_PERIOD_MS);
    }
}

bool recorder_start(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    /* The thread inherits the mask. It must take none of the JVM's signals, nor die of a file size limit. */
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    host.is_recording = true;
    pthread_t thread;
    if (pthread_create(&thread, &attributes, run, NULL) != 0)
        host.is_recording = false;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return host.is_recording;
}
