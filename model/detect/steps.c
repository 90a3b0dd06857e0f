#include "model/detect/steps.h"

#include "model/store/thresholds.h"

/* A stretch in which the floor stands still. */
struct landing {
    double from_s, to_s, level;
    bool is_measured;
};

/* Goes back through both of a track's series at once. */
struct descent {
    const Oomen__Track *track;
    size_t kept_left, occupied_left;
    struct point floor;
    bool is_on_kept; /* the latest point was a measurement */
};

static bool go_back(struct descent *descent)
{
    const Oomen__Track *track = descent->track;
    if (descent->kept_left + descent->occupied_left == 0) {
        return false;
    }
    const bool takes_kept = descent->occupied_left == 0 ||
                            (descent->kept_left > 0 && track->kept->at_ms[descent->kept_left - 1] >=
                                                           track->occupied->at_ms[descent->occupied_left - 1]);
    const struct point point = takes_kept ? series_point(track->kept, --descent->kept_left)
                                          : series_point(track->occupied, --descent->occupied_left);
    descent->is_on_kept = takes_kept;
    descent->floor = (struct point){point.at_s, fmin(descent->floor.value, point.value)};
    return true;
}

/* The stretch that ends where the descent stands. Leaves it at the last point before that, if there is one. */
static struct landing find_landing(struct descent *descent, double tolerance, bool *has_more)
{
    struct landing landing = {descent->floor.at_s, descent->floor.at_s, descent->floor.value, descent->is_on_kept};
    while ((*has_more = go_back(descent)) && descent->floor.value >= landing.level - tolerance) {
        landing.from_s = descent->floor.at_s;
        landing.is_measured |= descent->is_on_kept;
    }
    return landing;
}

/* From the first measurement between two landings to the last. */
static double time_seen_rising_s(const Oomen__Series *kept, double after_s, double before_s)
{
    const size_t first = series_index(kept, after_s + 1e-3);
    const size_t end = series_index(kept, before_s - 1e-3);
    return end > first ? series_point(kept, end - 1).at_s - series_point(kept, first).at_s : 0;
}

bool steps_find(const struct area_view *view, Oomen__Growth *growth)
{
    const Oomen__Track *track = view->track;
    const double least_step = STEP_SHARE * view->limit;
    if (!(view->kept.value >= 2 * least_step)) {
        return false;
    }
    struct descent descent = {
        track, series_count(track->kept), series_count(track->occupied), {view->now_s, view->kept.value}};
    bool has_more = true;
    const struct landing top = find_landing(&descent, least_step / 4, &has_more);
    struct landing above = top;
    double first_step_s = top.from_s;
    double first_step_level = top.level;
    double longest_gap_s = 0;
    double standing_s = 0;
    double rising_s = 0;
    size_t steps = 0;
    while (has_more) {
        const struct landing landing = find_landing(&descent, least_step / 4, &has_more);
        const double length_s = landing.to_s - landing.from_s;
        if (landing.to_s < START_UP_S || length_s < fmax(LEAST_GROWTH_S / 4, (top.from_s - landing.to_s) / 16)) {
            continue;
        }
        if (above.level - landing.level < least_step) {
            /* A landing with no measurement in it may be garbage that lay on a lower floor. */
            if (landing.is_measured && above.is_measured) {
                break;
            }
            above = landing.is_measured && steps > 0 ? (struct landing){landing.from_s, above.to_s, landing.level, true}
                                                     : above;
            continue;
        }
        standing_s += steps > 0 ? above.to_s - above.from_s : 0;
        rising_s += time_seen_rising_s(track->kept, landing.to_s, above.from_s);
        longest_gap_s = fmax(longest_gap_s, first_step_s - above.from_s);
        first_step_s = above.from_s;
        first_step_level = above.level;
        above = landing;
        steps++;
    }
    /* A slope that was measured seldom at first has landings too, but most of it is seen to rise. */
    if (steps < 2 || rising_s > 2 * standing_s || top.to_s - top.from_s < fmax(LEAST_GROWTH_S / 2, longest_gap_s / 8)) {
        return false;
    }
    oomen__growth__init(growth);
    growth->began_s = above.to_s;
    growth->seen_s = top.from_s;
    growth->from = above.level;
    growth->grown = top.level - above.level;
    growth->peak = top.level;
    growth->per_s = (top.level - first_step_level) / (top.from_s - first_step_s);
    growth->slow_per_s = growth->per_s / 2;
    growth->fast_per_s = growth->per_s * 2;
    growth->has_step_gap_s = true;
    growth->step_gap_s = longest_gap_s;
    return isfinite(growth->per_s) && growth->per_s > 0;
}
