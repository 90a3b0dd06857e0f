#include "model/detect/time_left.h"

#include "model/detect/trend.h"
#include "model/measure/area_limit.h"
#include "model/store/alerts.h"

struct model_forecast time_left_of(const struct model *model, Oomen__Area area)
{
    const Oomen__Track *track = state_track(model, area);
    const Oomen__Growth *growth = state_growth(model, area);
    struct model_forecast forecast = {
        .level = alerts_level(model, area),
        .kept = series_last(track ? track->kept : NULL).value,
        .limit = area_limit_usable(model, area),
        .growth_per_s = growth ? growth->per_s : NAN,
        .seconds_left = NAN,
        .seconds_left_least = NAN,
        .seconds_left_most = NAN,
    };
    if (growth && growth->slow_per_s > 0 && !isnan(forecast.limit) && !state_is_paused(model, area)) {
        /* Between two steps the level stands still, but a resize keeps coming nearer. */
        const double counted_to_s =
            growth->has_step_gap_s && !growth->will_resize ? growth->seen_s : state_now_s(model);
        const double room = fmax(forecast.limit - trend_projected_peak(growth, counted_to_s), 0);
        forecast.seconds_left = room / growth->per_s;
        forecast.seconds_left_least = room / growth->fast_per_s;
        forecast.seconds_left_most = room / growth->slow_per_s;
    }
    return forecast;
}
