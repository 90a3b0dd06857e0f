#include "model/measure/area_history.h"

#include "model/measure/area_limit.h"
#include "model/store/message.h"
#include "model/store/series.h"
#include "model/store/thresholds.h"

/* An urgent walk is overdue after a second plus this many times the last walk's duration. */
static const double WALK_PATIENCE = 4;
static const double MOST_CALM_PATIENCE_S = 10; /* besides, where none has been needed for long */

/* ZGC and Shenandoah leave alone a region that is under a quarter garbage, so that much may outlast a cycle. */
static const double LEAST_LIVE_SHARE = 0.75;
static const double MOST_SAMPLING_ERROR = 0.1;

/* With generations a cycle also leaves a young one, and dead samples linger too long to say how much of it is live. */
static const double GENERATIONAL_LIVE_SHARE = 0.8;

/* By then generational ZGC has promoted whatever was young: 16 collections of three pauses each. */
enum { PROMOTION_PAUSES = 48 };

/* Fewer new soft references than this cannot be told from those that the JDK itself makes. */
static const double LEAST_NEW_SOFT_REFERENCES = 64;

static Oomen__Track *find_or_start(struct model *model, Oomen__Area area)
{
    Oomen__Track *track = state_track_to_change(model, area);
    if (track) {
        return track;
    }
    Oomen__Series empty = OOMEN__SERIES__INIT;
    Oomen__Track first = OOMEN__TRACK__INIT;
    first.area = area;
    first.kept = first.occupied = &empty;

    return message_append(&model->memory->tracks, &model->memory->n_tracks, &first);
}

bool area_history_hold_garbage(const struct model *model, Oomen__Area area)
{
    if (area == OOMEN__AREA__AREA_DIRECT || area == OOMEN__AREA__AREA_MAPPED) {
        /* At its limit either calls System.gc(). Where that is disabled, dead buffers are as good as kept. */
        const char *disabled = state_flag(model, "DisableExplicitGC");
        return !disabled || strcmp(disabled, "true") != 0;
    }
    return area == OOMEN__AREA__AREA_HEAP || area_holds_classes(area);
}

const Oomen__Series *area_history_level_series(const struct model *model, const Oomen__Track *track)
{
    return area_history_hold_garbage(model, track->area) ? track->occupied : track->kept;
}

bool area_history_lack_walks(const struct model *model)
{
    const Oomen__Checkpoint *memory = model->memory;
    const double calm_s = state_seconds(memory->walk_urgent_since_us) - state_seconds(memory->walk_at_us);
    const double patience_s = 1 + (memory->walk ? WALK_PATIENCE * state_seconds(memory->walk->duration_us) +
                                                      fmin(fmax(calm_s, 0) / 8, MOST_CALM_PATIENCE_S)
                                                : 1);
    return !state_walks_heap(model) || (memory->snapshot && memory->snapshot->walks_fail) ||
           (memory->has_walk_urgent_since_us &&
            state_now_s(model) - state_seconds(memory->walk_urgent_since_us) > patience_s);
}

bool area_history_may_be_soft(const struct model *model, double since_s)
{
    const Oomen__Series *counts = model->memory->soft_references;
    const double count = series_last(counts).value;
    const Oomen__Walk *walk = model->memory->walk;
    return count - series_lowest_since(counts, since_s) >=
               fmax(LEAST_NEW_SOFT_REFERENCES, WATCH_GROWTH_OF_LEVEL * count) ||
           (walk && (double)walk->soft_bytes >= WARNING_GROWTH_SHARE * state_limit(model, OOMEN__AREA__AREA_HEAP));
}

static bool measure(const struct model *model, Oomen__Track *track, double kept)
{
    if (!track || isnan(kept)) {
        return true;
    }
    if (!(kept <= series_last(track->kept).value + WATCH_GROWTH_SHARE * area_limit_usable(model, track->area))) {
        track->kept_rose_s = state_now_s(model);
    }
    track->lowest_since_measured = fmax(series_last(track->occupied).value, 0);
    return series_add(track->kept, SERIES_FINE_POINTS, state_now_s(model), kept);
}

/* NAN unless the samples have seen the whole run. */
static double sampled_heap_bytes(const struct model *model)
{
    const Oomen__Jvm *jvm = model->memory->jvm;
    if (!jvm || !jvm->samples_allocations || jvm->has_attached_at_us) {
        return NAN;
    }
    double sampled = 0;
    for (const struct model_site *site = NULL; (site = state_next_site(model, site));) {
        sampled += site->area == OOMEN__AREA__AREA_HEAP ? (double)site->kept_bytes : 0;
    }
    return sampled;
}

/* What would be left if a young collection came now. */
static double occupied_heap(const struct model *model, const Oomen__Snapshot *snapshot, double used)
{
    const Oomen__GcTotals *gc = model->memory->gc;
    /* Generational ZGC says nothing of what its young cycles leave, but the troughs of its use do. */
    if (snapshot->has_thorough_collections && !area_history_lack_walks(model)) {
        return used;
    }
    /* Shenandoah moves no more than it must, so what it leaves stands still while live objects replace the garbage. */
    const bool is_by_samples =
        gc->has_heap_after_bytes ? state_traits(model)->leaves_garbage && state_walks_heap(model) : gc->pauses > 0;
    const double sampled = is_by_samples ? sampled_heap_bytes(model) : NAN;
    if (sampled > 0) {
        return fmin(used, (1 + MOST_SAMPLING_ERROR / 2) * sampled);
    }
    const double after = fmin((double)gc->heap_after_bytes, used);
    const double outside_eden = used - snapshot_used(snapshot, OOMEN__AREA__AREA_EDEN);
    return fmax(after + gc->survival * (used - after), outside_eden);
}

static void note_commitment(Oomen__Track *track, const Oomen__Gauge *gauge)
{
    if (gauge->has_committed && gauge->committed > track->most_committed) {
        track->most_committed = gauge->committed;
    }
    if (gauge->used > track->most_used) {
        track->has_most_used = true;
        track->most_used = gauge->used;
    }
}

static double level_of(const Oomen__Snapshot *snapshot, Oomen__Area area)
{
    const Oomen__Gauge *gauge = snapshot_gauge(snapshot, area);
    if (area == OOMEN__AREA__AREA_NATIVE) {
        return area_limit_outside_heap_bytes(snapshot);
    }
    /* The code cache commits more only when no hole fits, and it is full when it cannot. */
    if (area == OOMEN__AREA__AREA_CODE_CACHE && gauge && gauge->has_committed && gauge->has_limit &&
        gauge->committed < gauge->limit) {
        return (double)gauge->committed;
    }
    return snapshot_used(snapshot, area);
}

/* Most cycles of generational ZGC spare the classes and buffers of young garbage. What one of them leaves is known to
 * be kept only when a cycle after its promotion leaves as much. NAN until then. */
static double left_by_collection(const struct model *model, Oomen__Track *track, const Oomen__Snapshot *snapshot,
                                 double used)
{
    const uint64_t pauses = model->memory->gc->pauses;
    const bool is_thorough = !snapshot->has_thorough_collections ||
                             snapshot->thorough_collections > model->memory->snapshot->thorough_collections;
    if (!is_thorough && track->has_unpromoted && pauses - track->unpromoted_at_pauses < PROMOTION_PAUSES) {
        return NAN;
    }
    const double kept = is_thorough ? used : track->has_unpromoted ? fmin(used, (double)track->unpromoted) : NAN;
    track->has_unpromoted = track->has_unpromoted_at_pauses = snapshot->has_thorough_collections;
    track->unpromoted = track->has_unpromoted ? message_uint(used) : 0;
    track->unpromoted_at_pauses = track->has_unpromoted ? pauses : 0;
    return kept;
}

static bool note_area(struct model *model, const Oomen__Snapshot *snapshot, Oomen__Area area, bool was_collected)
{
    const double used = level_of(snapshot, area);
    if (isnan(used) || (area == OOMEN__AREA__AREA_MAPPED && used == 0 && !state_track(model, area))) {
        return true;
    }
    Oomen__Track *track = find_or_start(model, area);
    if (!track) {
        return false;
    }
    if (!area_history_hold_garbage(model, area)) {
        return series_add(track->kept, SERIES_FINE_POINTS, state_now_s(model), used);
    }
    if (area_holds_classes(area)) {
        note_commitment(track, snapshot_gauge(snapshot, area));
    }
    const bool is_heap = area == OOMEN__AREA__AREA_HEAP;
    const double occupied = is_heap ? occupied_heap(model, snapshot, used) : used;
    track->lowest_since_measured = fmin(track->lowest_since_measured, occupied);
    if (!series_add(track->occupied, SERIES_FINE_POINTS, state_now_s(model), occupied)) {
        return false;
    }
    if (is_heap) {
        /* With public JVMTI alone a pause says nothing of the heap, but the samples that came through it do. */
        const bool is_opaque = !model->memory->gc->has_heap_after_bytes && !snapshot->has_old_collections;
        return !is_opaque || model->memory->gc->pauses == model->memory->pauses_at_snapshot ||
               measure(model, track, occupied);
    }
    const bool is_nearly_empty = series_count(track->kept) == 0 &&
                                 used <= WARNING_GROWTH_SHARE * state_limit(model, area) && !state_walks_heap(model);
    if (is_nearly_empty || used < series_last(track->kept).value) {
        return measure(model, track, used);
    }
    return !was_collected || !area_history_lack_walks(model) ||
           measure(model, track, left_by_collection(model, track, snapshot, used));
}

static bool note_count(const struct model *model, Oomen__Series **series, protobuf_c_boolean is_known, uint64_t count)
{
    const Oomen__Series empty = OOMEN__SERIES__INIT;
    return !is_known || ((*series || message_set(series, &empty)) &&
                         series_add(*series, SERIES_COARSE_POINTS, state_now_s(model), (double)count));
}

bool area_history_note_snapshot(struct model *model, const Oomen__Snapshot *snapshot)
{
    Oomen__Checkpoint *memory = model->memory;
    const bool was_collected = memory->snapshot && snapshot->old_collections > memory->snapshot->old_collections;
    bool is_whole = true;
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        is_whole &= note_area(model, snapshot, MODEL_FORECAST_AREAS[i], was_collected);
    }
    /* G1 frees what its marking found over several young pauses, so the trough of a whole cycle is its measure. */
    if (was_collected && memory->gc->has_cycle_trough_bytes) {
        memory->gc->has_cycle_trough_bytes = false;
        if (area_history_lack_walks(model) && state_traits(model)->frees_old_in_steps) {
            is_whole &= measure(model, state_track_to_change(model, OOMEN__AREA__AREA_HEAP),
                                (double)memory->gc->cycle_trough_bytes);
        }
    }
    const Oomen__Gauge *addresses = snapshot_gauge(snapshot, OOMEN__AREA__AREA_ADDRESS_SPACE);
    is_whole &= !addresses || note_count(model, &memory->address_space, addresses->has_used, addresses->used);
    const Oomen__Account *account = snapshot->account;
    if (account) {
        is_whole &= note_count(model, &memory->tmpfs, account->has_tmpfs_bytes, account->tmpfs_bytes);
        is_whole &=
            note_count(model, &memory->other_processes, account->has_other_process_bytes, account->other_process_bytes);
        is_whole &= note_count(model, &memory->malloc_kept, account->has_malloc_kept_bytes, account->malloc_kept_bytes);
    }
    is_whole &= note_count(model, &memory->soft_references, snapshot->has_soft_references, snapshot->soft_references);
    return note_count(model, &memory->finalizer_backlog, snapshot->has_finalizer_backlog,
                      snapshot->finalizer_backlog) &&
           is_whole;
}

/* What a concurrent cycle leaves includes garbage that was not worth moving. The samples say how much. */
static double kept_after_cycle(const struct model *model, double after)
{
    const Oomen__Jvm *jvm = model->memory->jvm;
    const double limit = state_limit(model, OOMEN__AREA__AREA_HEAP);
    if (jvm && jvm->generational) {
        return fmax(GENERATIONAL_LIVE_SHARE * after, 2 * after - limit);
    }
    /* Gaps that a walk has measured come off the limit, so they are not kept memory as well. */
    if (!isnan(area_limit_heap_density(model))) {
        return after * fmax(area_limit_heap_density(model), LEAST_LIVE_SHARE);
    }
    double sampled = sampled_heap_bytes(model);
    if (isnan(sampled)) {
        return after;
    }
    if (sampled > (1 + MOST_SAMPLING_ERROR) * after) {
        sampled = 0; /* they still count objects that the collector has freed */
    }
    /* Close to the limit the collector moves all it can, so what it leaves is waste that it cannot help. */
    const double unavoidable = 2 * after - NEARLY_FULL_SHARE * limit;
    return fmin(fmax(fmax(sampled, unavoidable), LEAST_LIVE_SHARE * after), after);
}

bool area_history_note_gc(struct model *model, const Oomen__Gc *gc)
{
    Oomen__GcTotals *totals = model->memory->gc;
    const bool is_whole_heap = gc->kind == OOMEN__GC_KIND__GC_FULL || gc->kind == OOMEN__GC_KIND__GC_CYCLE_END;
    if (!gc->has_heap_after_bytes || gc->kind == OOMEN__GC_KIND__GC_CYCLE_PAUSE) {
        return true;
    }
    const double after = (double)gc->heap_after_bytes;
    const double arrived = (double)gc->heap_before_bytes - (double)totals->heap_after_bytes;
    if (arrived > 0) {
        /* What start-up leaves behind says nothing about the program. */
        const bool has_started = totals->has_heap_after_bytes && state_now_s(model) >= START_UP_S;
        const double survived = has_started ? after - (double)totals->heap_after_bytes : 0;
        totals->survival = fmin(fmax(survived / arrived, 0), 1);
    }
    totals->has_heap_after_bytes = true;
    totals->heap_after_bytes = gc->heap_after_bytes;
    if (!totals->has_cycle_trough_bytes || gc->heap_after_bytes < totals->cycle_trough_bytes) {
        totals->cycle_trough_bytes = gc->heap_after_bytes;
    }
    totals->has_cycle_trough_bytes = !is_whole_heap;

    Oomen__Track *track = state_track_to_change(model, OOMEN__AREA__AREA_HEAP);
    const double waste = model->memory->walk ? (double)model->memory->walk->waste_bytes : 0;
    const bool has_shrunk = track && after + waste < series_last(track->kept).value;
    /* Back-to-back collections spoil every walk, but then what they leave is a measure. */
    const bool is_futile = gc->kind == OOMEN__GC_KIND__GC_FULL && totals->last_full_us == model->now_us &&
                           totals->futile_collections >= THRASHING_COLLECTIONS;
    if (is_futile || (is_whole_heap && area_history_lack_walks(model))) {
        return measure(model, track, gc->kind == OOMEN__GC_KIND__GC_CYCLE_END ? kept_after_cycle(model, after) : after);
    }
    return !has_shrunk || measure(model, track, after);
}

static double kept_by_walk(const struct model *model, const Oomen__Walk *walk, Oomen__Area area)
{
    if (area == OOMEN__AREA__AREA_HEAP) {
        return state_known(walk->has_strong_bytes, walk->strong_bytes) + (double)walk->waste_bytes;
    }
    if (area == OOMEN__AREA__AREA_DIRECT) {
        return walk->has_direct_bytes ? fmin((double)walk->direct_bytes, state_used(model, area)) : NAN;
    }
    if (area == OOMEN__AREA__AREA_MAPPED) {
        /* An Arena that was dropped without being closed leaves mappings that nothing will ever unmap. Those that were
         * made while the walk ran would look the same. */
        const double before = series_lowest_since(state_track(model, area)->occupied,
                                                  state_now_s(model) - state_seconds(walk->duration_us));
        const double mapped = fmin(before, state_used(model, area));
        const double lost = fmax(mapped - state_known(walk->has_tracked_mapped_bytes, walk->tracked_mapped_bytes), 0);
        return walk->has_mapped_bytes ? fmin((double)walk->mapped_bytes + lost, state_used(model, area)) : NAN;
    }
    /* Classes that were loaded while the walk ran look dead to it. On a starved machine they can be many. */
    const double began_s = state_now_s(model) - state_seconds(walk->duration_us);
    const double loaded = state_used(model, area) - series_lowest_since(state_track(model, area)->occupied, began_s);
    if (walk->dead_classes > 0 && loaded > WARNING_GROWTH_SHARE * state_limit(model, area)) {
        return NAN;
    }
    const double classes = state_known(walk->has_classes, walk->classes);
    return state_used(model, area) * classes / (classes + (double)walk->dead_classes);
}

/* A small heap's gaps are mostly the pages that its threads have open, which say nothing of a full one. */
static void note_gaps(struct model *model, const Oomen__Walk *walk)
{
    Oomen__Track *track = state_track_to_change(model, OOMEN__AREA__AREA_HEAP);
    if (track && state_traits(model)->keeps_gaps && !walk->is_partial && walk->strong_bytes > track->most_used &&
        (double)walk->strong_bytes >= state_limit(model, OOMEN__AREA__AREA_HEAP) / 2) {
        track->has_most_used = true;
        track->most_used = walk->strong_bytes;
        track->most_committed = message_uint((double)model->memory->gc->heap_after_bytes - (double)walk->soft_bytes);
    }
}

/* What a walk finds beyond the last collection's leavings has survived since. */
static void note_survival(struct model *model, const Oomen__Walk *walk)
{
    Oomen__GcTotals *totals = model->memory->gc;
    const double arrived = state_used(model, OOMEN__AREA__AREA_HEAP) - (double)totals->heap_after_bytes;
    const double survived = (double)walk->strong_bytes - (double)totals->heap_after_bytes;
    if (arrived > 0 && survived >= WATCH_GROWTH_SHARE * state_limit(model, OOMEN__AREA__AREA_HEAP)) {
        totals->survival = fmax(totals->survival, fmin(survived / arrived, 1));
    }
}

bool area_history_note_walk(struct model *model, const Oomen__Walk *walk)
{
    note_gaps(model, walk);
    note_survival(model, walk);
    bool is_whole = true;
    for (size_t i = 0; i < model->memory->n_tracks; i++) {
        Oomen__Track *track = model->memory->tracks[i];
        if (area_history_hold_garbage(model, track->area)) {
            is_whole &= measure(model, track, kept_by_walk(model, walk, track->area));
        }
    }
    model->memory->has_walk_urgent_since_us = false;
    return is_whole;
}
