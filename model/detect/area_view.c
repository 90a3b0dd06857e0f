#include "model/detect/area_view.h"

#include "model/detect/thrashing.h"
#include "model/detect/trend.h"
#include "model/measure/area_history.h"
#include "model/measure/area_limit.h"
#include "model/store/alerts.h"
#include "model/store/thresholds.h"

/* A busy collector may hide a growth, but not from a walk that has just found room. */
static bool is_seen_to_have_room(const struct model *model, const struct area_view *view)
{
    return model->memory->walk && view->now_s - state_seconds(model->memory->walk_at_us) < LEAST_GROWTH_S &&
           view->kept.value < (WARNING_SHARE + NOTABLE_SHARE) * view->limit;
}

struct area_view area_view_of(const struct model *model, const Oomen__Track *track)
{
    const Oomen__Area area = track->area;
    struct area_view view = {
        .track = track,
        .now_s = state_now_s(model),
        .limit = area_limit_usable(model, area),
        .kept = series_last(track->kept),
        .occupied = series_last(area_history_level_series(model, track)),
        .open_level = alerts_level(model, area),
    };
    view.is_gc_bound = area == OOMEN__AREA__AREA_HEAP && view.open_level == OOMEN__LEVEL__LEVEL_WARNING &&
                       thrashing_is_strained(model) &&
                       (thrashing_goes_on(model) || !is_seen_to_have_room(model, &view));
    view.nominal_limit = area == OOMEN__AREA__AREA_HEAP ? area_limit_nominal_heap(model) : view.limit;
    view.scale = area_is_charged(area) ? area_limit_of_charge(model) : state_limit(model, area);
    /* Addresses may run out long before the memory that the process may be charged for. */
    const bool lacks_addresses =
        area == OOMEN__AREA__AREA_NATIVE && state_limit(model, OOMEN__AREA__AREA_ADDRESS_SPACE) < view.scale;
    if (isnan(view.scale) || lacks_addresses) {
        view.scale = view.limit;
    }
    const double floor = area == OOMEN__AREA__AREA_THREADS ? WATCH_GROWTH_THREADS : WATCH_GROWTH_BYTES;
    view.large_growth = fmax(floor, WATCH_GROWTH_OF_LEVEL * view.occupied.value);
    /* What collections leave is a rough measure: it includes what was allocated while they ran. */
    const bool is_rough = area_history_hold_garbage(model, area) && area_history_lack_walks(model);
    view.least_growth = fmin((is_rough ? WARNING_GROWTH_SHARE : WATCH_GROWTH_SHARE) * view.scale, view.large_growth);
    return view;
}

bool area_view_is_fresh(const Oomen__Growth *growth, double at_s, double now_s)
{
    /* An array that has doubled takes as long again to fill as all its growth so far. */
    const double gap_s =
        growth->will_resize && !growth->has_step_gap_s ? trend_length_s(growth) / 2 : growth->step_gap_s;
    const double next_gap_s = (growth->will_resize ? 2 : 1) * gap_s;
    return now_s - at_s <= fmax(trend_length_s(growth) / 4, STEP_PATIENCE * next_gap_s);
}

double area_view_second_look_s(const Oomen__Growth *growth)
{
    return trend_length_s(growth) / 8;
}

/* The troughs need not line up at every look. It is enough that the latest level has kept up with the growth. */
static bool keeps_up(const struct area_view *view, const Oomen__Growth *growth)
{
    const double since_s = view->kept.at_s - growth->seen_s;
    return since_s > 0 && area_view_is_fresh(growth, view->kept.at_s, view->now_s) &&
           view->kept.value - (growth->from + growth->grown) >= FLAT_SHARE * growth->per_s * since_s;
}

bool area_view_has_outrun(const struct area_view *view)
{
    const Oomen__Growth *growth = view->track->growth;
    return view->kept.value >= FULL_SHARE * view->limit &&
           view->kept.value - trend_projected_peak(growth, view->kept.at_s) > fmax(growth->grown, view->limit / 2);
}

bool area_view_grows(const struct area_view *view)
{
    const Oomen__Growth *growth = view->track->growth;
    return growth && !area_view_has_outrun(view) &&
           (view->is_gc_bound || area_view_is_fresh(growth, growth->seen_s, view->now_s) || keeps_up(view, growth)) &&
           !(view->kept.at_s > growth->seen_s && view->kept.value <= growth->from + growth->grown / 4);
}

bool area_view_is_in_reach(const struct area_view *view, const Oomen__Growth *growth)
{
    return growth->grown >= WARNING_GROWTH_SHARE * view->scale &&
           FORECAST_REACH * growth->grown >= view->limit - growth->peak;
}

bool area_walks_are_cheap(const struct model *model)
{
    const Oomen__Walk *walk = model->memory->walk;
    return !area_history_lack_walks(model) && walk && state_seconds(walk->duration_us) < 2 * CHEAP_WALK_S;
}

double area_view_warning_level(const struct area_view *view, const Oomen__Growth *growth)
{
    if (growth && growth->outgrows_bound) {
        return EARLY_WARNING_SHARE * view->limit;
    }
    return fmin(WARNING_SHARE * view->nominal_limit, LATEST_WARNING_SHARE * view->limit);
}
