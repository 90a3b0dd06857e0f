#include "model/detect/walk_schedule.h"

#include "model/detect/trend.h"
#include "model/measure/area_history.h"
#include "model/measure/owner_history.h"
#include "model/store/thresholds.h"

static const double LEAST_WALK_GAP_S = 0.2; /* between walks */

static const double COSTLY_WALK_S = 0.4;          /* a fifth of what the agent can save up */
static const double WALK_CPU_SHARE = 0.01;        /* the rate at which it saves */
static const double LONGEST_WALK_BACKOFF_S = 600; /* after walks that found nothing new */
static bool warning_waits(const struct model *model, const struct area_view *view, enum finding finding,
                          const Oomen__Growth *growth)
{
    /* A dear walk must not come just too early. */
    const double threshold = area_view_warning_level(view, area_view_grows(view) ? view->track->growth : NULL) +
                             view->least_growth / (area_walks_are_cheap(model) ? 4 : 1);
    if (view->open_level == OOMEN__LEVEL__LEVEL_WARNING || !(state_used(model, view->track->area) >= threshold)) {
        return false;
    }
    if (finding == FOUND_UNMEASURED) {
        return growth->from + growth->grown >= threshold && area_view_is_in_reach(view, growth) &&
               !(view->now_s - view->kept.at_s <= area_view_second_look_s(growth));
    }
    const Oomen__Growth *known = view->track->growth;
    if (!area_view_grows(view) || !area_view_is_in_reach(view, known)) {
        return false;
    }
    const double expected = known->per_s * (view->now_s - view->kept.at_s);
    return expected >= view->least_growth / 2 && view->kept.value + expected >= threshold;
}

/* The agent earns its walks slowly. On a large heap, one taken now could use up the one that the warning will need. */
static bool must_save_walk(const struct model *model, const struct area_view *view, const Oomen__Growth *growth)
{
    const Oomen__Walk *walk = model->memory->walk;
    const double larger = walk && view->track->area == OOMEN__AREA__AREA_HEAP ? growth->peak / view->kept.value : 1;
    const double cost_s = walk ? state_seconds(walk->duration_us) * fmax(larger, 1) : 0;
    const double until_warning_s = (WARNING_SHARE * view->limit - growth->peak) / growth->per_s;
    return cost_s >= COSTLY_WALK_S && until_warning_s > 0 && until_warning_s * WALK_CPU_SHARE < cost_s;
}

/* The last two measurements rose by a step, and it is time to see whether a third does. */
static bool awaits_next_point(const struct area_view *view, double step)
{
    const size_t count = series_count(view->track->kept);
    const struct point previous = count > 1 ? series_point(view->track->kept, count - 2) : view->kept;
    const bool is_pressing =
        view->kept.value >= WARNING_SHARE * view->limit && view->open_level != OOMEN__LEVEL__LEVEL_WARNING;
    const double gap_s = (view->kept.at_s - previous.at_s) / (is_pressing ? 8 : 2);
    return view->kept.value - previous.value >= step &&
           view->now_s - view->kept.at_s >= fmax(gap_s, LEAST_GROWTH_S / 4);
}

enum model_walk_need walk_schedule_for_area(const struct model *model, const struct area_view *view,
                                            enum finding finding, const Oomen__Growth *growth)
{
    const Oomen__Checkpoint *memory = model->memory;
    const Oomen__Track *track = view->track;
    const double since_s = view->now_s - state_seconds(memory->walk_at_us);
    if (!state_walks_heap(model) || !area_history_hold_garbage(model, track->area) || view->now_s < START_UP_S ||
        since_s < LEAST_WALK_GAP_S) {
        return MODEL_WALK_NONE;
    }
    if (warning_waits(model, view, finding, growth)) {
        return MODEL_WALK_URGENT;
    }
    if (finding != FOUND_NOTHING && must_save_walk(model, view, growth)) {
        return MODEL_WALK_NONE;
    }
    const double cost = memory->walk ? state_seconds(memory->walk->duration_us) / CHEAP_WALK_S : 1;
    const double step = 2 * view->least_growth * fmin(fmax(cost, 1), 4);
    const bool has_risen = view->occupied.value - track->lowest_since_measured >= step;
    bool is_useful = (finding == FOUND_UNMEASURED && since_s >= trend_length_s(growth) / 4) ||
                     (area_walks_are_cheap(model) && awaits_next_point(view, step));
    /* Only a walk can tell which owner has drained. */
    const Oomen__History *walks = owner_history_of_walks(model, track->area);
    is_useful |=
        walks && track->area == OOMEN__AREA__AREA_HEAP && view->kept.value <= series_last(walks->size).value - 2 * step;
    if (area_view_grows(view)) {
        is_useful |= track->growth->per_s * since_s >= step || since_s >= area_view_second_look_s(track->growth) ||
                     (has_risen && track->growth->has_step_gap_s);
    } else if (since_s >= fmin((view->now_s - track->kept_rose_s) / 8, LONGEST_WALK_BACKOFF_S)) {
        /* Garbage or soft references can hold occupied memory level while kept memory takes their place. */
        const bool may_hide_growth =
            view->occupied.value - view->kept.value >= view->limit / 4 && since_s >= LEAST_GROWTH_S;
        is_useful |= (has_risen || may_hide_growth) &&
                     view->occupied.value >= view->limit / (area_walks_are_cheap(model) || !memory->walk ? 10 : 3);
    }
    return is_useful ? MODEL_WALK_USEFUL : MODEL_WALK_NONE;
}

enum model_walk_need walk_schedule_need(const struct model *model)
{
    enum model_walk_need need = MODEL_WALK_NONE;
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        need = model->outlooks[i].walk_need > need ? model->outlooks[i].walk_need : need;
    }
    return need;
}
