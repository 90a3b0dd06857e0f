#include "model/detect/thrashing.h"

#include "model/explain/failure_groups.h"
#include "model/measure/area_history.h"
#include "model/store/alerts.h"
#include "model/store/message.h"
#include "model/store/thresholds.h"

#include <float.h>
#include <string.h>

/* A concurrent collector that leaves this much has little room to work in, and soon stalls the program. */
static const double STRAINED_CYCLE_SHARE = 0.8;

/* The strain lasts for as long as another such pause would keep the collector's share of time notable. */
static void note_strain(const struct model *model, const Oomen__Gc *gc)
{
    const double lasts_s = fmax(state_seconds(gc->pause_us) / NOTABLE_SHARE, LEAST_GROWTH_S);
    model->memory->gc->has_strained_until_us = true;
    model->memory->gc->strained_until_us = message_uint((state_now_s(model) + lasts_s) * 1e6);
}

bool thrashing_is_strained(const struct model *model)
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
    const uint64_t pause_us = gc->has_stalled_us ? gc->stalled_us : gc->pause_us;
    const double pause_s = state_seconds(pause_us);
    const double debt_s = debt_at(totals, state_now_s(model) - pause_s);
    if (debt_s <= 0) {
        totals->futile_collections = 0;
        totals->futile_pause_us = totals->futile_freed_bytes = 0;
        totals->futile_since_us = message_uint((state_now_s(model) - pause_s) * 1e6);
    }
    totals->futile_collections++;
    totals->futile_pause_us += pause_us;
    totals->futile_freed_bytes += message_uint((double)gc->heap_before_bytes - (double)gc->heap_after_bytes);
    totals->has_debt_s = true;
    /* Capped, so that recovery soon shows. */
    totals->debt_s = fmin(fmax(debt_s, 0), 2 * FAILING_DEBT_S) + (gc->has_stalled_us ? STALL_WEIGHT : 1) * pause_s;
    totals->last_full_us = model->now_us;
}

bool thrashing_was_forced(const Oomen__Gc *gc)
{
    return gc->kind == OOMEN__GC_KIND__GC_FULL && !(gc->cause && strstr(gc->cause, "System.gc"));
}

void thrashing_note_gc(struct model *model, const Oomen__Gc *gc)
{
    Oomen__GcTotals *totals = model->memory->gc;
    const double left_share = (double)gc->heap_after_bytes / state_limit(model, OOMEN__AREA__AREA_HEAP);
    if (gc->kind != OOMEN__GC_KIND__GC_CYCLE_END) {
        totals->pauses++;
        totals->pause_us += gc->pause_us;
        totals->longest_pause_us = gc->pause_us > totals->longest_pause_us ? gc->pause_us : totals->longest_pause_us;
        totals->full_collections += gc->kind == OOMEN__GC_KIND__GC_FULL;
    }
    const bool is_futile = (thrashing_was_forced(gc) || gc->has_stalled_us) && left_share >= WARNING_SHARE;
    if (is_futile || (gc->kind == OOMEN__GC_KIND__GC_CYCLE_END && left_share >= STRAINED_CYCLE_SHARE)) {
        note_strain(model, gc);
    }
    if (is_futile && !tracks_may_be_soft(model, state_now_s(model) / 2)) {
        note_futile(model, gc);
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
bool thrashing_goes_on(const struct model *model)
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

void thrashing_tell(const struct model *model, struct sentences *evidence)
{
    const Oomen__Checkpoint *memory = model->memory;
    const Oomen__GcTotals *gc = memory->gc;
    if (thrashing_goes_on(model)) {
        struct text *sentence = sentences_next(evidence);
        text_add(sentence, "The collector is thrashing: %u collections took %.0f%% of %s", gc->futile_collections,
                 fmin(100 * state_seconds(gc->futile_pause_us) / futile_s(gc), 100), text_duration(futile_s(gc)).text);
        if (gc->futile_freed_bytes > 0) {
            text_add(sentence, " and freed %s each",
                     text_size((double)gc->futile_freed_bytes / gc->futile_collections).text);
        }
        text_add(sentence, ".");
    }
    if (memory->snapshot && memory->snapshot->allocation_stalls > 0) {
        text_add(sentences_next(evidence), "Threads have stalled for lack of memory through %.0f collections.",
                 (double)memory->snapshot->allocation_stalls);
    }
}
