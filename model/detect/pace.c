#include "model/detect/pace.h"

#include "model/detect/area_view.h"
#include "model/detect/risk_signs.h"
#include "model/detect/time_left.h"
#include "model/measure/area_history.h"
#include "model/measure/area_limit.h"
#include "model/store/thresholds.h"

static const double NEAR_LIMIT_S = 30;
static const double RISING_FAST_S = 200; /* to fill a whole area */
static const double ATTRIBUTION_GROWTH_BYTES = 8.0 * 1024 * 1024;
static const double ATTRIBUTION_DIRECT_BYTES = 1024.0 * 1024;

/* Any rise counts, steady or not: what was taken before attribution began stays unexplained. */
static bool has_risen(const struct model *model, Oomen__Area area)
{
    const Oomen__Track *track = state_track(model, area);
    if (!track) {
        return false;
    }
    const struct area_view view = area_view_of(model, track);
    const Oomen__Series *series = area_history_level_series(model, track);
    const double lowest = series_lowest_since(series, START_UP_S / 2);
    return view.occupied.value - lowest >= fmin(view.least_growth, ATTRIBUTION_GROWTH_BYTES) ||
           state_growth(model, area);
}

bool pace_wants_attribution(const struct model *model, Oomen__Area area)
{
    switch (area) {
    case OOMEN__AREA__AREA_DIRECT:
        return state_used(model, area) >= ATTRIBUTION_DIRECT_BYTES || has_risen(model, area);
    case OOMEN__AREA__AREA_MAPPED:
        return has_risen(model, area) && state_used(model, area) >= WATCH_GROWTH_SHARE * state_limit(model, area);
    case OOMEN__AREA__AREA_METASPACE:
    case OOMEN__AREA__AREA_CLASS_SPACE:
        return has_risen(model, OOMEN__AREA__AREA_METASPACE) || has_risen(model, OOMEN__AREA__AREA_CLASS_SPACE);
    case OOMEN__AREA__AREA_CODE_CACHE:
        /* Its census is taken whole each time, so nothing is lost by asking late. */
        return state_growth(model, area) && state_used(model, area) >= state_limit(model, area) / 2;
    default:
        return has_risen(model, area);
    }
}

bool pace_is_near_limit(const struct model *model)
{
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        if (model->outlooks[i].is_growing && time_left_of(model, MODEL_FORECAST_AREAS[i]).seconds_left < NEAR_LIMIT_S) {
            return true;
        }
    }
    return risk_is_near_kill(model);
}

bool pace_is_rising_fast(const struct model *model)
{
    const double since_s = state_now_s(model) - LEAST_GROWTH_S;
    for (size_t i = 0; i < model->memory->n_tracks; i++) {
        const Oomen__Track *track = model->memory->tracks[i];
        const Oomen__Series *series = area_history_level_series(model, track);
        const double risen = series_last(series).value - series_lowest_since(series, since_s);
        if (risen * RISING_FAST_S >= area_limit_usable(model, track->area) * LEAST_GROWTH_S) {
            return true;
        }
    }
    return false;
}

/* Under a concurrent collector the samples also stand in for the walks that it spoils. */
bool pace_heap_is_calm(const struct model *model)
{
    const Oomen__Track *track = state_track(model, OOMEN__AREA__AREA_HEAP);
    if (!track || area_history_lack_walks(model) || state_traits(model)->leaves_garbage ||
        state_traits(model)->keeps_gaps) {
        return false;
    }
    const struct area_view view = area_view_of(model, track);
    const double risen = view.occupied.value - series_lowest_since(track->occupied, view.now_s - LEAST_GROWTH_S);
    return view.now_s >= START_UP_S + LEAST_GROWTH_S && risen < view.least_growth && !area_view_grows(&view) &&
           !(view.kept.value >= WARNING_SHARE * view.limit);
}
