#include "model/detect/forecast.h"

#include "model/detect/growth.h"
#include "model/detect/rise.h"
#include "model/detect/risk_signs.h"
#include "model/detect/thrashing.h"
#include "model/detect/trend.h"
#include "model/detect/walk_schedule.h"
#include "model/measure/area_history.h"
#include "model/measure/area_limit.h"
#include "model/store/alerts.h"
#include "model/store/message.h"
#include "model/store/thresholds.h"

/* The least resident memory that a Java thread takes: its touched stack, and the JVM's and libc's structures. */
static const double THREAD_RESIDENT_BYTES = 64.0 * 1024;

/* The areas that lie within native memory, and have tracks of their own. */
enum { NATIVE_PART_COUNT = 4 };
static const Oomen__Area NATIVE_PARTS[NATIVE_PART_COUNT] = {OOMEN__AREA__AREA_DIRECT, OOMEN__AREA__AREA_METASPACE,
                                                            OOMEN__AREA__AREA_CODE_CACHE, OOMEN__AREA__AREA_THREADS};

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
    /* Neighbours come and go, and files are mapped by the gigabyte: either matters only past half of its room. */
    if (area == OOMEN__AREA__AREA_CONTAINER || area == OOMEN__AREA__AREA_MAPPED) {
        return !area_view_is_in_reach(view, growth) || growth->peak < view->limit / 2;
    }
    const bool warms_up =
        area != OOMEN__AREA__AREA_HEAP && area != OOMEN__AREA__AREA_DIRECT && area != OOMEN__AREA__AREA_THREADS;
    double grown = growth->grown;
    for (size_t i = 0; area == OOMEN__AREA__AREA_NATIVE && i < NATIVE_PART_COUNT; i++) {
        grown -= part_grown_bytes(model, NATIVE_PARTS[i], growth); /* which are watched for themselves */
    }
    return warms_up && grown < view->large_growth && !area_view_is_in_reach(view, growth);
}

static bool is_flat_between(struct point from, struct point to, const Oomen__Growth *growth)
{
    return to.value - from.value < FLAT_SHARE * growth->per_s * (to.at_s - from.at_s);
}

/* Steps stand still between them, and so does a heap whose collector is struggling. */
static bool is_paused(const struct area_view *view)
{
    const Oomen__Growth *growth = view->track->growth;
    const Oomen__Series *kept = view->track->kept;
    const size_t later = series_index(kept, view->kept.at_s - area_view_second_look_s(growth));
    if (later == 0 || growth->has_step_gap_s || growth->will_resize || view->is_gc_bound) {
        return false;
    }
    const Oomen__Series *occupied = view->track->occupied;
    bool is_flat = is_flat_between(series_point(kept, later - 1), view->kept, growth);
    /* Garbage and all, the area may show that it has not risen since it was measured. */
    for (size_t i = series_index(occupied, view->kept.at_s + area_view_second_look_s(growth) / 4);
         i < series_count(occupied); i++) {
        is_flat |= is_flat_between(view->kept, series_point(occupied, i), growth);
    }
    return is_flat;
}

/* A growth whose warning was cleared is warned of again only when it has gone well past where it stopped. */
static bool was_cleared(const struct model *model, const struct area_view *view)
{
    const Oomen__Growth *growth = view->track->growth;
    const Oomen__AlertSpan *span = alerts_latest_warning(model, view->track->area);
    const double cleared_s = span ? state_seconds(span->cleared_at_us) : 0;
    /* One that began well below the cleared level is a new one. */
    return span && growth->began_s < cleared_s &&
           !(series_lowest_since(view->track->kept, state_seconds(span->at_us)) < WARNING_SHARE * view->limit / 2) &&
           view->kept.value < fmin(series_highest(view->track->kept, state_seconds(span->at_us), cleared_s).value +
                                       NOTABLE_SHARE * view->limit,
                                   FITTING_SHARE * view->limit);
}

static bool is_warning_due(const struct model *model, const struct area_view *view)
{
    const Oomen__Growth *growth = view->track->growth;
    const double level = settled_level(view, growth) + growth->needed;
    return !was_cleared(model, view) && (growth->will_resize || (area_view_is_in_reach(view, growth) &&
                                                                 level >= area_view_warning_level(view, growth)));
}

static bool update_area(const struct model *model, Oomen__Track *track, struct outlook *outlook)
{
    const struct area_view view = area_view_of(model, track);
    Oomen__Growth growth = OOMEN__GROWTH__INIT;
    const enum finding finding = growth_find(model, &view, &growth);

    /* Unmeasured growth waits for its walk. It stands alone only where none will come, or to carry on a known one. */
    const bool carries_on = area_view_grows(&view) && !track->growth->has_step_gap_s && !(track->growth->needed > 0);
    const bool counts =
        finding == FOUND_GROWTH || (finding == FOUND_UNMEASURED && (area_history_lack_walks(model) || carries_on));
    bool is_whole = true;
    if (finding == FOUND_HARMLESS && track->growth && growth.began_s < baseline_of(track->growth).to_s) {
        message_set(&track->growth, NULL);
    } else if (counts && !is_warm_up(model, &view, &growth) && supersedes(&view, &growth)) {
        is_whole = message_set(&track->growth, &growth);
    }

    const Oomen__Level risk = risk_level(model, track->area);
    const bool is_warned = view.open_level == OOMEN__LEVEL__LEVEL_WARNING;
    outlook->is_growing = area_view_grows(&view);
    const bool is_due = outlook->is_growing && !is_warned && finding == FOUND_GROWTH && is_warning_due(model, &view);
    outlook->is_paused = outlook->is_growing && !is_due && is_paused(&view);
    outlook->level = !outlook->is_growing                                         ? risk
                     : is_due || is_warned || risk == OOMEN__LEVEL__LEVEL_WARNING ? OOMEN__LEVEL__LEVEL_WARNING
                                                                                  : OOMEN__LEVEL__LEVEL_WATCH;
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
    const double limit = area_limit_usable(model, area);
    /* A full area stops growing, and can struggle on for longer than it took to fill. */
    const bool is_recent = state_now_s(model) - growth->seen_s <= trend_length_s(growth);
    const bool stayed_full = growth->peak >= (is_recent ? FULL_SHARE : NEARLY_FULL_SHARE) * limit &&
                             !(series_lowest_since(track->kept, growth->seen_s) < FULL_SHARE * limit);
    const bool is_current =
        state_growth(model, area) || stayed_full || (area == OOMEN__AREA__AREA_HEAP && thrashing_goes_on(model));
    const bool filled_it = growth->will_resize || !(growth->grown < limit - growth->peak) ||
                           alerts_level(model, area) == OOMEN__LEVEL__LEVEL_WARNING;
    const struct area_view view = area_view_of(model, track);
    return is_current && filled_it && !area_view_has_outrun(&view) ? growth : NULL;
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
