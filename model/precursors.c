#include "model/precursors.h"

#include "model/alerts.h"
#include "model/episodes.h"
#include "model/message.h"
#include "model/series.h"
#include "model/thresholds.h"
#include "model/tracks.h"

#include <float.h>
#include <string.h>

/* Waste, soft references and the like are worth a sentence from this share of the heap. */
static const double NOTABLE_SHARE = 0.10;

/* A concurrent collector that leaves this much has little room to work in, and soon stalls the program. */
static const double STRAINED_CYCLE_SHARE = 0.8;

/* The finalizer thread clears a shorter queue in a blink. */
static const double NOTABLE_FINALIZER_BACKLOG = 1000;

/* The strain lasts for as long as another such pause would keep the collector's share of time notable. */
static void note_strain(const struct model *model, const Oomen__Gc *gc)
{
    const double lasts_s = fmax(state_seconds(gc->pause_us) / NOTABLE_SHARE, LEAST_GROWTH_S);
    model->memory->gc->has_strained_until_us = true;
    model->memory->gc->strained_until_us = message_uint((state_now_s(model) + lasts_s) * 1e6);
}

bool precursors_is_strained(const struct model *model)
{
    return model->now_us < model->memory->gc->strained_until_us;
}

static double debt_at(const Oomen__GcTotals *totals, double at_s)
{
    return totals->debt_s - DEBT_REPAID_PER_S * fmax(at_s - state_seconds(totals->last_full_us), 0);
}

static void note_futile(const struct model *model, const Oomen__Gc *gc)
{
    Oomen__GcTotals *totals = model->memory->gc;
    const double pause_s = state_seconds(gc->pause_us);
    const double debt_s = debt_at(totals, state_now_s(model) - pause_s);
    if (debt_s <= 0) {
        totals->futile_collections = 0;
        totals->futile_pause_us = totals->futile_freed_bytes = 0;
        totals->futile_since_us = message_uint((state_now_s(model) - pause_s) * 1e6);
    }
    totals->futile_collections++;
    totals->futile_pause_us += gc->pause_us;
    totals->futile_freed_bytes += message_uint((double)gc->heap_before_bytes - (double)gc->heap_after_bytes);
    totals->has_debt_s = true;
    totals->debt_s = fmin(fmax(debt_s, 0), 2 * FAILING_DEBT_S) + pause_s; /* capped, so that recovery soon shows */
    totals->last_full_us = model->now_us;
}

void precursors_note_gc(struct model *model, const Oomen__Gc *gc)
{
    Oomen__GcTotals *totals = model->memory->gc;
    const double limit = state_limit(model, OOMEN__AREA__AREA_HEAP);
    if (gc->kind == OOMEN__GC_KIND__GC_CYCLE_END) {
        if ((double)gc->heap_after_bytes >= STRAINED_CYCLE_SHARE * limit) {
            note_strain(model, gc);
        }
        return;
    }
    totals->pauses++;
    totals->pause_us += gc->pause_us;
    totals->longest_pause_us = gc->pause_us > totals->longest_pause_us ? gc->pause_us : totals->longest_pause_us;
    if (gc->kind != OOMEN__GC_KIND__GC_FULL) {
        return;
    }
    totals->full_collections++;
    const bool was_asked_for = gc->cause && strstr(gc->cause, "System.gc");
    if ((double)gc->heap_after_bytes >= WARNING_SHARE * limit && !was_asked_for) {
        note_strain(model, gc);
        if (!tracks_may_be_soft(model, state_now_s(model) / 2)) {
            note_futile(model, gc);
        }
    }
}

static double futile_s(const Oomen__GcTotals *totals)
{
    return state_seconds(totals->last_full_us) - state_seconds(totals->futile_since_us);
}

static bool owes(const struct model *model, double least_debt_s)
{
    const Oomen__GcTotals *totals = model->memory->gc;
    return totals->futile_collections >= THRASHING_COLLECTIONS && futile_s(totals) >= LEAST_GROWTH_S &&
           debt_at(totals, state_now_s(model)) >= least_debt_s;
}

/* Once it has been warned of, thrashing lasts until the debt is paid. */
bool precursors_is_thrashing(const struct model *model)
{
    const bool is_warned = alerts_level(model, OOMEN__AREA__AREA_HEAP) == OOMEN__LEVEL__LEVEL_WARNING;
    return owes(model, is_warned ? DBL_MIN : THRASHING_DEBT_S);
}

bool model_next_failure(const struct model *model, Oomen__Failure *failure)
{
    const Oomen__Episode *episode = episodes_latest(model, OOMEN__AREA__AREA_HEAP);
    if (!owes(model, FAILING_DEBT_S) || (episode && episode->last_at_us >= model->memory->gc->futile_since_us)) {
        return false;
    }
    oomen__failure__init(failure);
    failure->area = OOMEN__AREA__AREA_HEAP;
    failure->message = (char *)EPISODES_THRASHING;
    return true;
}

bool precursors_is_near_kill(const struct model *model)
{
    return state_used(model, OOMEN__AREA__AREA_PROCESS) >=
           NEARLY_FULL_SHARE * state_limit(model, OOMEN__AREA__AREA_PROCESS);
}

/* Whether a heap of this size would not fit. A small excess may never be touched, and is within the gauges' error. */
static bool overflows_process(const struct model *model, double heap_bytes)
{
    return NEARLY_FULL_SHARE * (heap_bytes + tracks_outside_heap_bytes(model->memory->snapshot)) >
           state_limit(model, OOMEN__AREA__AREA_PROCESS);
}

bool precursors_limits_overlap(const struct model *model)
{
    return overflows_process(model, state_limit(model, OOMEN__AREA__AREA_HEAP));
}

Oomen__Level precursors_level(const struct model *model, Oomen__Area area)
{
    const Oomen__Gauge *heap = model_gauge(model, OOMEN__AREA__AREA_HEAP);
    if (area != OOMEN__AREA__AREA_HEAP || !heap) {
        return OOMEN__LEVEL__LEVEL_NONE;
    }
    /* Heap that is committed gets touched sooner or later, however little of it is kept. */
    if (precursors_is_thrashing(model) ||
        (precursors_is_near_kill(model) && overflows_process(model, (double)heap->committed))) {
        return OOMEN__LEVEL__LEVEL_WARNING;
    }
    return precursors_limits_overlap(model) ? OOMEN__LEVEL__LEVEL_WATCH : OOMEN__LEVEL__LEVEL_NONE;
}

static void tell_of_collections(const struct model *model, struct sentences *evidence)
{
    const Oomen__Checkpoint *memory = model->memory;
    const Oomen__GcTotals *gc = memory->gc;
    if (precursors_is_thrashing(model)) {
        text_add(sentences_next(evidence),
                 "The collector is thrashing: %u full collections took %.0f%% of %s and freed %s each.",
                 gc->futile_collections, fmin(100 * state_seconds(gc->futile_pause_us) / futile_s(gc), 100),
                 text_duration(futile_s(gc)).text,
                 text_size((double)gc->futile_freed_bytes / gc->futile_collections).text);
    }
    if (memory->snapshot && memory->snapshot->allocation_stalls > 0) {
        text_add(sentences_next(evidence), "Threads have waited for the collector to free memory %.0f times.",
                 (double)memory->snapshot->allocation_stalls);
    }
}

static void tell_of_walk(const struct model *model, struct sentences *evidence)
{
    const Oomen__Walk *walk = model->memory->walk;
    const double notable_bytes = NOTABLE_SHARE * state_limit(model, OOMEN__AREA__AREA_HEAP);
    if (walk && (double)walk->waste_bytes >= notable_bytes) {
        text_add(sentences_next(evidence),
                 "%s is lost in the tails of humongous regions: use smaller arrays or a larger -XX:G1HeapRegionSize.",
                 text_size((double)walk->waste_bytes).text);
    }
    if (walk && (double)walk->soft_bytes >= notable_bytes) {
        text_add(sentences_next(evidence), "%s is held only by soft references, which the collector clears in need.",
                 text_size((double)walk->soft_bytes).text);
    }
}

void precursors_tell(const struct model *model, struct sentences *evidence)
{
    const Oomen__Checkpoint *memory = model->memory;
    tell_of_collections(model, evidence);
    if (precursors_limits_overlap(model)) {
        text_add(sentences_next(evidence),
                 "The heap may grow to %s, and %s is in use outside it, but the process is limited to %s.",
                 text_size(state_limit(model, OOMEN__AREA__AREA_HEAP)).text,
                 text_size(tracks_outside_heap_bytes(memory->snapshot)).text,
                 text_size(state_limit(model, OOMEN__AREA__AREA_PROCESS)).text);
    }
    tell_of_walk(model, evidence);
    const double backlog = series_last(memory->finalizer_backlog).value;
    const double least_backlog = series_lowest_since(memory->finalizer_backlog, state_now_s(model) * 3 / 4);
    if (least_backlog >= NOTABLE_FINALIZER_BACKLOG) {
        text_add(sentences_next(evidence), "%.0f objects wait for finalize(): the finalizer thread is not keeping up.",
                 backlog);
    }
    const Oomen__Ages *ages = memory->ages;
    if (ages && ages->has_tenuring_threshold && ages->tenuring_threshold < ages->max_tenuring_threshold / 2 &&
        memory->promoted_bytes_per_s > 0) {
        text_add(sentences_next(evidence),
                 "Objects are promoted early, at age %u instead of %u, because the survivor space overflows: %s reach "
                 "the old generation.",
                 ages->tenuring_threshold, ages->max_tenuring_threshold,
                 text_rate(OOMEN__AREA__AREA_HEAP, memory->promoted_bytes_per_s).text);
    }
}
