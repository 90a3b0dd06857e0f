#include "model/detect/growth.h"

#include "model/detect/ceilings.h"
#include "model/detect/steps.h"
#include "model/detect/trend.h"
#include "model/measure/area_history.h"
#include "model/store/thresholds.h"

/* How much of a growth of occupied memory one measurement of kept memory bears out. */
static double share_borne_out(const Oomen__Growth *growth, struct point kept)
{
    return (kept.value - growth->from) / (growth->per_s * (kept.at_s - growth->began_s));
}

/* True when a later measurement lies far below the growth, or two that are well apart show that it stood still. */
static bool is_refuted(const Oomen__Series *kept, const Oomen__Growth *growth)
{
    const double length_s = trend_length_s(growth);
    for (size_t i = series_index(kept, growth->began_s); i < series_count(kept); i++) {
        const struct point point = series_point(kept, i);
        if (point.at_s >= growth->began_s + length_s / 2 && share_borne_out(growth, point) < STEADY_SHARE) {
            return true;
        }
        const size_t later = series_index(kept, point.at_s + length_s / 5);
        if (later < series_count(kept) &&
            series_point(kept, later).value - point.value <
                STEADY_SHARE / 2 * growth->per_s * (series_point(kept, later).at_s - point.at_s)) {
            return true;
        }
    }
    return false;
}

/* Where measurements are too few for a trend of their own, one can vouch for the trend of occupied memory: what is
 * kept now, less all that was occupied then, is growth for certain. A second shows that it was no step, and is waited
 * for if it is cheap. Scales `growth` down to what they vouch for. */
static enum finding vouch(const struct model *model, const struct area_view *view, Oomen__Growth *growth)
{
    const struct point kept = view->kept;
    if (is_refuted(view->track->kept, growth)) {
        return FOUND_NOTHING;
    }
    if (!area_view_is_fresh(growth, kept.at_s, view->now_s)) {
        return FOUND_UNMEASURED;
    }
    double share = share_borne_out(growth, kept);
    if (kept.value - growth->from < view->least_growth) {
        return FOUND_NOTHING;
    }
    const size_t later = series_index(view->track->kept, kept.at_s - area_view_second_look_s(growth));
    const struct point earlier = later > 0 ? series_point(view->track->kept, later - 1) : (struct point){NAN, NAN};
    if (earlier.at_s >= growth->began_s) {
        const double pace = (kept.value - earlier.value) / (growth->per_s * (kept.at_s - earlier.at_s));
        if (pace < STEADY_SHARE || pace > 1 / STEADY_SHARE) {
            return FOUND_NOTHING;
        }
        share = fmin(share, pace);
    }
    if (area_walks_are_cheap(model) && !(kept.at_s - earlier.at_s <= 3 * area_view_second_look_s(growth))) {
        return FOUND_UNMEASURED;
    }
    share = fmin(share, 1);
    growth->per_s *= share;
    growth->slow_per_s *= share;
    growth->grown = fmin(growth->grown, kept.value - growth->from);
    growth->peak = kept.value + growth->per_s * (growth->seen_s - kept.at_s);
    return FOUND_GROWTH;
}

/* Where no owner is known, the area as a whole is one: it may rise again to where it has been. */
static bool is_repeat_of_area(const struct area_view *view, const Oomen__Series *series, const Oomen__Growth *growth)
{
    return !(view->kept.value >= NEARLY_FULL_SHARE * view->limit) && trend_is_repeat(series, growth);
}

/* True when the share is most of the growth, and took all of that in one half of it: then whatever rose in the other
 * half was something else. */
static bool came_at_once(const struct share *share, const Oomen__Growth *growth)
{
    const Oomen__Series *sizes = share->history ? share->history->size : NULL;
    if (series_count(sizes) < 2) {
        return false;
    }
    const double later = rise_of(sizes, baseline_of(growth)).amount;
    const double risen =
        series_last(sizes).value - fmin(series_highest(sizes, growth->began_s, growth->began_s).value, growth->from);
    return risen >= growth->grown / 2 && fmin(later, risen - later) < ACCUSING_SHARE / 2 * risen;
}

static enum finding find_steady(const struct model *model, const struct area_view *view, Oomen__Growth *growth)
{
    const Oomen__Track *track = view->track;
    const Oomen__Series *series = track->kept;
    enum finding finding = FOUND_GROWTH;
    if (!trend_find(series, view->least_growth, growth) || !area_view_is_fresh(growth, growth->seen_s, view->now_s)) {
        series = track->occupied;
        finding = trend_find(series, view->least_growth, growth) ? vouch(model, view, growth) : FOUND_NOTHING;
    }
    const bool lacks_walks = area_history_lack_walks(model);
    if (finding == FOUND_NOTHING ||
        (track->area == OOMEN__AREA__AREA_HEAP && lacks_walks && area_history_may_be_soft(model, growth->began_s))) {
        return FOUND_NOTHING;
    }
    if (finding == FOUND_UNMEASURED) {
        return lacks_walks && is_repeat_of_area(view, series, growth) ? FOUND_NOTHING : FOUND_UNMEASURED;
    }
    struct attribution attribution;
    attribution_of(model, track->area, growth, &attribution);
    if (track->area == OOMEN__AREA__AREA_HEAP && !lacks_walks &&
        !area_view_is_fresh(growth, state_seconds(model->memory->walk_at_us), view->now_s)) {
        return FOUND_UNMEASURED;
    }
    const bool knows_owners = !attribution.is_by_size && attribution.explained >= 1 - 2 * ACCUSING_SHARE;
    const struct share *first = attribution.shares;
    if (track->area == OOMEN__AREA__AREA_HEAP && first->site && came_at_once(first, growth) &&
        !(view->kept.value >= NEARLY_FULL_SHARE * view->limit)) {
        return FOUND_NOTHING;
    }
    /* A stack may still point to what a field has just dropped. Only another walk shows whether it is in use. */
    if (first->owner && first->owner->root == OOMEN__ROOT_KIND__ROOT_LOCAL && first->history &&
        series_count(first->history->size) == 2 && series_point(first->history->size, 0).value == 0 &&
        area_walks_are_cheap(model)) {
        return FOUND_UNMEASURED;
    }
    return (!knows_owners && is_repeat_of_area(view, series, growth)) ||
                   !ceilings_apply(model, view, &attribution, growth)
               ? FOUND_HARMLESS
               : FOUND_GROWTH;
}

/* Steps are one growth only if one owner took them, and it outlives the work that fed it. */
static bool find_steps(const struct model *model, const struct area_view *view, Oomen__Growth *growth)
{
    if (!steps_find(view, growth) || !area_view_is_fresh(growth, growth->seen_s, view->now_s)) {
        return false;
    }
    struct attribution attribution;
    attribution_of(model, view->track->area, growth, &attribution);
    const struct share *first = attribution.shares;
    if (attribution.is_by_size || first->weight < 0.5 || !first->history ||
        (first->owner && first->owner->tenure == OOMEN__TENURE__TENURE_WORK)) {
        return false;
    }
    return !came_at_once(first, growth) && ceilings_apply(model, view, &attribution, growth) &&
           (growth->will_resize || view->kept.value + growth->needed >= NOTABLE_STEPS_LEVEL * view->limit);
}

enum finding growth_find(const struct model *model, const struct area_view *view, Oomen__Growth *growth)
{
    const enum finding steady = find_steady(model, view, growth);
    Oomen__Growth steps = OOMEN__GROWTH__INIT;
    const bool covers_steps = steady == FOUND_GROWTH && !growth->will_resize;
    if (!find_steps(model, view, &steps) || (covers_steps && growth->grown >= steps.grown / 2)) {
        return steady;
    }
    *growth = steps;
    return FOUND_GROWTH;
}
