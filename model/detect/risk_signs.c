#include "model/detect/risk_signs.h"

#include "model/detect/thrashing.h"
#include "model/detect/trend.h"
#include "model/measure/area_limit.h"
#include "model/store/thresholds.h"

/* The finalizer thread clears a shorter queue in a blink. */
static const double NOTABLE_FINALIZER_BACKLOG = 1000;

/* A region's tail is no larger than its object, so the waste is gone once too little is kept. */
bool risk_wastes_regions(const struct model *model)
{
    const Oomen__Walk *walk = model->memory->walk;
    const Oomen__Track *track = state_track(model, OOMEN__AREA__AREA_HEAP);
    return walk && track &&
           fmin((double)walk->waste_bytes, series_last(track->kept).value / 2) >=
               NOTABLE_SHARE * state_limit(model, OOMEN__AREA__AREA_HEAP);
}

bool risk_has_finalizer_backlog(const struct model *model)
{
    return series_lowest_since(model->memory->finalizer_backlog, state_now_s(model) - LEAST_GROWTH_S) >=
           NOTABLE_FINALIZER_BACKLOG;
}

static bool finalizers_fall_behind(const struct model *model)
{
    Oomen__Growth growth;
    return risk_has_finalizer_backlog(model) &&
           trend_find(model->memory->finalizer_backlog, NOTABLE_FINALIZER_BACKLOG, &growth);
}

bool risk_is_near_kill(const struct model *model)
{
    return area_limit_charged_bytes(model) >= NEARLY_FULL_SHARE * area_limit_of_charge(model);
}

/* Whether a heap of this size would not fit. A small excess may never be touched, and is within the gauges' error. */
static bool overflows_process(const struct model *model, double heap_bytes)
{
    /* Room that a growing neighbour has taken is not the heap's doing. */
    const double room = state_growth(model, OOMEN__AREA__AREA_CONTAINER)
                            ? area_limit_of_charge(model)
                            : state_limit(model, OOMEN__AREA__AREA_PROCESS);
    return NEARLY_FULL_SHARE * (heap_bytes + area_limit_outside_heap_bytes(model->memory->snapshot)) > room;
}

bool risk_limits_overlap(const struct model *model)
{
    return overflows_process(model, state_limit(model, OOMEN__AREA__AREA_HEAP));
}

bool risk_is_heap_set_too_large(const struct model *model)
{
    const Oomen__Account *account = model->memory->snapshot ? model->memory->snapshot->account : NULL;
    const Oomen__Track *native = state_track(model, OOMEN__AREA__AREA_NATIVE);
    const Oomen__Track *container = state_track(model, OOMEN__AREA__AREA_CONTAINER);
    return account && account->has_limit_kind && account->limit_kind != OOMEN__LIMIT_KIND__LIMIT_MACHINE &&
           !(native && native->growth) && !(container && container->growth) && risk_limits_overlap(model);
}

Oomen__Level risk_level(const struct model *model, Oomen__Area area)
{
    const Oomen__Gauge *heap = state_gauge(model, OOMEN__AREA__AREA_HEAP);
    if (area != OOMEN__AREA__AREA_HEAP || !heap) {
        return OOMEN__LEVEL__LEVEL_NONE;
    }
    /* Heap that is committed gets touched sooner or later, however little of it is kept. */
    if (thrashing_goes_on(model) || (risk_is_near_kill(model) && overflows_process(model, (double)heap->committed))) {
        return OOMEN__LEVEL__LEVEL_WARNING;
    }
    const bool is_watched = risk_limits_overlap(model) || risk_wastes_regions(model) || finalizers_fall_behind(model) ||
                            model->now_us < model->memory->gc->promotion_hurts_until_us;
    return is_watched ? OOMEN__LEVEL__LEVEL_WATCH : OOMEN__LEVEL__LEVEL_NONE;
}
