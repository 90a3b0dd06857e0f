#include "model/detect/forecast.h"

#include "model/detect/risk_signs.h"
#include "model/detect/thrashing.h"
#include "model/detect/trend.h"
#include "model/detect/walk_schedule.h"
#include "model/measure/area_history.h"
#include "model/store/alerts.h"
#include "model/store/message.h"
#include "model/store/thresholds.h"

/* The least resident memory that a Java thread takes: its touched stack, and the JVM's and libc's structures. */
static const double THREAD_RESIDENT_BYTES = 64.0 * 1024;

/* The areas that lie within native memory, and have tracks of their own. */
enum { NATIVE_PART_COUNT = 4 };
static const Oomen__Area NATIVE_PARTS[NATIVE_PART_COUNT] = {OOMEN__AREA__AREA_DIRECT, OOMEN__AREA__AREA_METASPACE,
                                                            OOMEN__AREA__AREA_CODE_CACHE, OOMEN__AREA__AREA_THREADS};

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

static enum finding find_growth(const struct model *model, const struct area_view *view, Oomen__Growth *growth)
{
    const Oomen__Track *track = view->track;
    const bool is_nearly_full = view->kept.value >= NEARLY_FULL_SHARE * view->limit;
    enum finding finding = FOUND_NOTHING;
    if (trend_find(track->kept, view->least_growth, growth) &&
        area_view_is_fresh(growth, growth->seen_s, view->now_s)) {
        finding = is_nearly_full || !trend_is_repeat(track->kept, growth) ? FOUND_GROWTH : FOUND_NOTHING;
    } else if (trend_find(track->occupied, view->least_growth, growth) && !trend_is_repeat(track->occupied, growth)) {
        finding = vouch(model, view, growth);
    }
    const bool is_doubtful = finding != FOUND_NOTHING && track->area == OOMEN__AREA__AREA_HEAP &&
                             area_history_lack_walks(model) && area_history_may_be_soft(model, growth->began_s);
    return is_doubtful ? FOUND_NOTHING : finding;
}

/* One morning's rise does not replace a week's growth, unless it carries memory well past what that foretold. */
static bool supersedes(const struct area_view *view, const Oomen__Growth *growth)
{
    const Oomen__Growth *known = view->track->growth;
    if (view->is_gc_bound && area_view_grows(view) && growth->grown < known->grown) {
        return false;
    }
    return !area_view_grows(view) || trend_length_s(growth) >= trend_length_s(known) / 2 ||
           growth->peak > trend_projected_peak(known, view->now_s) + 2 * view->least_growth;
}

/* The last measurement, unless it alone stands above the growth's line: then it may have caught passing work. */
static double settled_level(const struct area_view *view, const Oomen__Growth *growth)
{
    const size_t count = series_count(view->track->kept);
    const double previous = count > 1 ? series_point(view->track->kept, count - 2).value : 0;
    return fmin(view->kept.value, fmax(previous, growth->from + growth->grown + view->least_growth));
}

static double part_grown_bytes(const struct model *model, Oomen__Area part, const Oomen__Growth *growth)
{
    const Oomen__Track *track = state_track(model, part);
    if (!track) {
        return 0;
    }
    const Oomen__Series *series = area_history_level_series(model, track);
    const double grown = fmax(series_last(series).value - series_lowest_since(series, growth->began_s), 0);
    return grown * (part == OOMEN__AREA__AREA_THREADS ? THREAD_RESIDENT_BYTES : 1);
}

/* Every program loads classes, compiles code and takes native memory for minutes after it starts. */
static bool is_warm_up(const struct model *model, const struct area_view *view, const Oomen__Growth *growth)
{
    const Oomen__Area area = view->track->area;
    const bool warms_up =
        area != OOMEN__AREA__AREA_HEAP && area != OOMEN__AREA__AREA_DIRECT && area != OOMEN__AREA__AREA_THREADS;
    double grown = growth->grown;
    for (size_t i = 0; area == OOMEN__AREA__AREA_NATIVE && i < NATIVE_PART_COUNT; i++) {
        grown -= part_grown_bytes(model, NATIVE_PARTS[i], growth); /* which are watched for themselves */
    }
    return warms_up && grown < view->large_growth && !area_view_is_in_reach(view, growth);
}

static Oomen__Level judge(const struct model *model, const struct area_view *view, enum finding finding)
{
    const Oomen__Level precursor = risk_level(model, view->track->area);
    if (!area_view_grows(view)) {
        return precursor;
    }
    const Oomen__Growth *growth = view->track->growth;
    const bool is_due = finding == FOUND_GROWTH && area_view_is_in_reach(view, growth) &&
                        settled_level(view, growth) >= WARNING_SHARE * view->limit;
    const bool stays = view->open_level == OOMEN__LEVEL__LEVEL_WARNING;
    return is_due || stays || precursor == OOMEN__LEVEL__LEVEL_WARNING ? OOMEN__LEVEL__LEVEL_WARNING
                                                                       : OOMEN__LEVEL__LEVEL_WATCH;
}

static bool update_area(const struct model *model, Oomen__Track *track, struct outlook *outlook)
{
    const struct area_view view = area_view_of(model, track);
    Oomen__Growth growth = OOMEN__GROWTH__INIT;
    const enum finding finding = find_growth(model, &view, &growth);
    /* Unmeasured growth waits for its walk. It stands alone only where none will come, or to carry on a known growth.
     */
    const bool counts = finding == FOUND_GROWTH ||
                        (finding == FOUND_UNMEASURED && (area_history_lack_walks(model) || area_view_grows(&view)));
    const bool is_whole = !counts || is_warm_up(model, &view, &growth) || !supersedes(&view, &growth) ||
                          message_set(&track->growth, &growth);
    outlook->is_growing = area_view_grows(&view);
    outlook->level = judge(model, &view, finding);
    outlook->walk_need = walk_schedule_for_area(model, &view, finding, &growth);
    return is_whole;
}

bool forecast_update(struct model *model)
{
    bool is_whole = true;
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        Oomen__Track *track = state_track_to_change(model, MODEL_FORECAST_AREAS[i]);
        model->outlooks[i] = (struct outlook){0};
        is_whole &= !track || update_area(model, track, &model->outlooks[i]);
    }
    Oomen__Checkpoint *memory = model->memory;
    if (!memory->has_walk_urgent_since_us && walk_schedule_need(model) == MODEL_WALK_URGENT) {
        memory->has_walk_urgent_since_us = true;
        memory->walk_urgent_since_us = model->now_us;
    }
    return is_whole;
}

const Oomen__Growth *forecast_growth_to_blame(const struct model *model, Oomen__Area area)
{
    const Oomen__Track *track = state_track(model, area);
    if (!track || !track->growth) {
        return NULL;
    }
    const Oomen__Growth *growth = track->growth;
    const double limit = area_history_limit(model, area);
    /* A full area stops growing, and can struggle on for longer than it took to fill. */
    const bool is_recent = state_now_s(model) - growth->seen_s <= trend_length_s(growth);
    const bool stayed_full = growth->peak >= (is_recent ? WARNING_SHARE : NEARLY_FULL_SHARE) * limit &&
                             !(series_lowest_since(track->kept, growth->seen_s) < WARNING_SHARE * limit);
    const bool is_current =
        state_growth(model, area) || stayed_full || (area == OOMEN__AREA__AREA_HEAP && thrashing_goes_on(model));
    const bool filled_it =
        !(growth->grown < limit - growth->peak) || alerts_level(model, area) == OOMEN__LEVEL__LEVEL_WARNING;
    return is_current && filled_it ? growth : NULL;
}

Oomen__Growth forecast_from_onset(const struct model *model, Oomen__Area area, const Oomen__Growth *growth)
{
    const Oomen__Track *track = state_track(model, area);
    Oomen__Growth whole = *growth;
    double best_fit = 0;
    /* Kept memory was never above occupied memory, so the rise since any such point is certain. */
    for (size_t i = track ? series_index(track->occupied, growth->began_s) : 0; i-- > 0;) {
        const struct point point = series_point(track->occupied, i);
        const double rise = growth->from - point.value;
        const double expected = growth->per_s * (growth->began_s - point.at_s);
        const double fit = rise - STEADY_SHARE * expected;
        if (fit < best_fit - WARNING_GROWTH_SHARE * growth->grown) {
            break;
        }
        if (fit > best_fit && STEADY_SHARE * rise <= expected) {
            best_fit = fit;
            whole.began_s = point.at_s;
            whole.from = point.value;
            whole.grown = growth->grown + rise;
        }
    }
    return whole;
}

Oomen__Area forecast_native_culprit(const struct model *model, const Oomen__Growth *growth)
{
    for (size_t i = 0; i < NATIVE_PART_COUNT; i++) {
        if (part_grown_bytes(model, NATIVE_PARTS[i], growth) >= growth->grown / 2) {
            return NATIVE_PARTS[i];
        }
    }
    return OOMEN__AREA__AREA_NATIVE;
}
