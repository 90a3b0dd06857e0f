#include "model/measure/gc_history.h"

#include "model/store/message.h"
#include "model/store/thresholds.h"

/* A concurrent collector that leaves this much has little room to work in, and soon stalls the program. */
static const double STRAINED_CYCLE_SHARE = 0.8;

/* The strain lasts for as long as another such pause would keep the collector's share of time notable. */
static void note_strain(struct model *model, const Oomen__Gc *gc)
{
    const double least_s = gc->kind == OOMEN__GC_KIND__GC_CYCLE_END ? LEAST_GROWTH_S : LEAST_GROWTH_S / 4;
    const double lasts_s = fmax(state_seconds(gc->pause_us) / NOTABLE_SHARE, least_s);
    model->memory->gc->has_strained_until_us = true;
    model->memory->gc->strained_until_us = message_uint((state_now_s(model) + lasts_s) * 1e6);
}

double gc_history_debt_s(const Oomen__GcTotals *totals, double at_s)
{
    return totals->debt_s - DEBT_REPAID_PER_S * fmax(at_s - state_seconds(totals->last_full_us), 0);
}

static void note_futile(struct model *model, const Oomen__Gc *gc)
{
    Oomen__GcTotals *totals = model->memory->gc;
    const uint64_t pause_us = gc->has_stalled_us ? gc->stalled_us : gc->pause_us;
    const double pause_s = state_seconds(pause_us);
    const double debt_s = gc_history_debt_s(totals, state_now_s(model) - pause_s);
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

static bool was_forced(const Oomen__Gc *gc)
{
    return gc->kind == OOMEN__GC_KIND__GC_FULL && !gc->was_requested;
}

bool gc_history_promotes_early(const struct model *model)
{
    const Oomen__Ages *ages = model->memory->ages;
    return ages && ages->has_tenuring_threshold && ages->tenuring_threshold < ages->max_tenuring_threshold / 2 &&
           model->memory->promoted_bytes_per_s > 0;
}

/* Most programs promote early now and then. It hurts when the full collections that follow take a notable share of
 * time. */
static void note_promotion(struct model *model, const Oomen__Gc *gc)
{
    Oomen__GcTotals *totals = model->memory->gc;
    if (!was_forced(gc)) {
        return;
    }
    const double notable_gap_s = state_seconds(gc->pause_us) / NOTABLE_SHARE;
    if (gc_history_promotes_early(model) && totals->has_latest_full_us &&
        state_now_s(model) - state_seconds(totals->latest_full_us) <= notable_gap_s) {
        totals->has_promotion_hurts_until_us = true;
        totals->promotion_hurts_until_us =
            message_uint((state_now_s(model) + fmax(2 * notable_gap_s, LEAST_GROWTH_S)) * 1e6);
    }
    totals->has_latest_full_us = true;
    totals->latest_full_us = model->now_us;
}

void gc_history_note(struct model *model, const Oomen__Gc *gc)
{
    Oomen__GcTotals *totals = model->memory->gc;
    const double left_share = (double)gc->heap_after_bytes / state_limit(model, OOMEN__AREA__AREA_HEAP);
    if (gc->kind != OOMEN__GC_KIND__GC_CYCLE_END) {
        totals->pauses++;
        totals->pause_us += gc->pause_us;
        totals->longest_pause_us = gc->pause_us > totals->longest_pause_us ? gc->pause_us : totals->longest_pause_us;
        totals->full_collections += gc->kind == OOMEN__GC_KIND__GC_FULL;
    }
    const bool is_futile = (was_forced(gc) || gc->has_stalled_us) && left_share >= FUTILE_SHARE;
    if (is_futile || (gc->kind == OOMEN__GC_KIND__GC_CYCLE_END && left_share >= STRAINED_CYCLE_SHARE)) {
        note_strain(model, gc);
    }
    if (is_futile) {
        note_futile(model, gc);
    }
    note_promotion(model, gc);
}
