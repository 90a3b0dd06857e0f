#include "model/detect/risk_signs.h"

#include "model/detect/thrashing.h"
#include "model/detect/trend.h"
#include "model/measure/area_history.h"
#include "model/store/alerts.h"
#include "model/store/message.h"
#include "model/store/series.h"
#include "model/store/thresholds.h"

/* The finalizer thread clears a shorter queue in a blink. */
static const double NOTABLE_FINALIZER_BACKLOG = 1000;

static bool promotes_early(const struct model *model)
{
    const Oomen__Ages *ages = model->memory->ages;
    return ages && ages->has_tenuring_threshold && ages->tenuring_threshold < ages->max_tenuring_threshold / 2 &&
           model->memory->promoted_bytes_per_s > 0;
}

/* Most programs promote early now and then. It hurts when the full collections that follow take a notable share of
 * time. */
void precursors_note_gc(struct model *model, const Oomen__Gc *gc)
{
    Oomen__GcTotals *totals = model->memory->gc;
    if (!thrashing_was_forced(gc)) {
        return;
    }
    const double notable_gap_s = state_seconds(gc->pause_us) / NOTABLE_SHARE;
    if (promotes_early(model) && totals->has_latest_full_us &&
        state_now_s(model) - state_seconds(totals->latest_full_us) <= notable_gap_s) {
        totals->has_promotion_hurts_until_us = true;
        totals->promotion_hurts_until_us =
            message_uint((state_now_s(model) + fmax(2 * notable_gap_s, LEAST_GROWTH_S)) * 1e6);
    }
    totals->has_latest_full_us = true;
    totals->latest_full_us = model->now_us;
}

/* A region's tail is no larger than its object, so the waste is gone once too little is kept. */
static bool wastes_regions(const struct model *model)
{
    const Oomen__Walk *walk = model->memory->walk;
    const Oomen__Track *track = tracks_find(model, OOMEN__AREA__AREA_HEAP);
    return walk && track &&
           fmin((double)walk->waste_bytes, series_last(track->kept).value / 2) >=
               NOTABLE_SHARE * state_limit(model, OOMEN__AREA__AREA_HEAP);
}

static bool has_finalizer_backlog(const struct model *model)
{
    return series_lowest_since(model->memory->finalizer_backlog, state_now_s(model) * 3 / 4) >=
           NOTABLE_FINALIZER_BACKLOG;
}

static bool finalizers_fall_behind(const struct model *model)
{
    Oomen__Growth growth;
    return has_finalizer_backlog(model) &&
           trend_find(model->memory->finalizer_backlog, NOTABLE_FINALIZER_BACKLOG, &growth);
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
    if (thrashing_goes_on(model) ||
        (precursors_is_near_kill(model) && overflows_process(model, (double)heap->committed))) {
        return OOMEN__LEVEL__LEVEL_WARNING;
    }
    const bool is_watched = precursors_limits_overlap(model) || wastes_regions(model) ||
                            finalizers_fall_behind(model) ||
                            model->now_us < model->memory->gc->promotion_hurts_until_us;
    return is_watched ? OOMEN__LEVEL__LEVEL_WATCH : OOMEN__LEVEL__LEVEL_NONE;
}

static void tell_of_walk(const struct model *model, struct sentences *evidence)
{
    const Oomen__Walk *walk = model->memory->walk;
    const double notable_bytes = NOTABLE_SHARE * state_limit(model, OOMEN__AREA__AREA_HEAP);
    if (walk && wastes_regions(model)) {
        text_add(sentences_next(evidence), "%s is lost in the tails of humongous regions: use smaller arrays%s.",
                 text_size((double)walk->waste_bytes).text,
                 state_has_collector(model, "G1") ? " or a larger -XX:G1HeapRegionSize" : "");
    }
    if (walk && (double)walk->soft_bytes >= notable_bytes) {
        text_add(sentences_next(evidence), "%s is held only by soft references, which the collector clears in need.",
                 text_size((double)walk->soft_bytes).text);
    }
}

void precursors_tell(const struct model *model, struct sentences *evidence)
{
    const Oomen__Checkpoint *memory = model->memory;
    thrashing_tell(model, evidence);
    if (precursors_limits_overlap(model)) {
        text_add(sentences_next(evidence),
                 "The heap may grow to %s, and %s is in use outside it, but the process is limited to %s.",
                 text_size(state_limit(model, OOMEN__AREA__AREA_HEAP)).text,
                 text_size(tracks_outside_heap_bytes(memory->snapshot)).text,
                 text_size(state_limit(model, OOMEN__AREA__AREA_PROCESS)).text);
    }
    tell_of_walk(model, evidence);
    if (has_finalizer_backlog(model)) {
        text_add(sentences_next(evidence), "%.0f objects wait for finalize(): the finalizer thread is not keeping up.",
                 series_last(memory->finalizer_backlog).value);
    }
    const Oomen__Ages *ages = memory->ages;
    if (promotes_early(model)) {
        text_add(sentences_next(evidence),
                 "Objects are promoted early, at age %u instead of %u, because the survivor space overflows: %s reach "
                 "the old generation.",
                 ages->tenuring_threshold, ages->max_tenuring_threshold,
                 text_rate(OOMEN__AREA__AREA_HEAP, memory->promoted_bytes_per_s).text);
    }
}
