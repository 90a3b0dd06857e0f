#include "model/detect/walk_schedule.h"

#include "model/detect/forecast.h"
#include "model/detect/risk_signs.h"
#include "model/detect/trend.h"
#include "model/measure/area_history.h"
#include "model/store/thresholds.h"

static const double START_UP_S = 1;               /* no walks while the JVM starts */
static const double LEAST_WALK_GAP_S = 0.2;       /* between walks */
static const double CHEAP_WALK_S = 0.05;          /* walks that take longer are spaced out in proportion */
static const double DEAR_WALK_S = 0.4;            /* a fifth of what the agent can save up */
static const double WALK_CPU_SHARE = 0.01;        /* the rate at which it saves */
static const double LONGEST_WALK_BACKOFF_S = 600; /* after walks that found nothing new */
static const double TENSE_S = 30;
static const double BRISK_S = 200; /* to fill a whole area */
static const double ATTRIBUTION_GROWTH_BYTES = 8.0 * 1024 * 1024;
static const double ATTRIBUTION_DIRECT_BYTES = 1024.0 * 1024;

bool pacing_walks_are_cheap(const struct model *model)
{
    const Oomen__Walk *walk = model->memory->walk;
    return !tracks_lack_walks(model) && walk && state_seconds(walk->duration_us) < 2 * CHEAP_WALK_S;
}

static bool warning_waits(const struct model *model, const struct subject *subject, enum finding finding,
                          const Oomen__Growth *growth)
{
    /* A dear walk must not come just too early. */
    const double threshold =
        WARNING_SHARE * subject->limit + subject->least_growth / (pacing_walks_are_cheap(model) ? 4 : 1);
    if (subject->open_level == OOMEN__LEVEL__LEVEL_WARNING || !(state_used(model, subject->track->area) >= threshold)) {
        return false;
    }
    if (finding == FOUND_UNMEASURED) {
        return growth->from + growth->grown >= threshold && subject_is_in_reach(subject, growth) &&
               !(subject->now_s - subject->kept.at_s <= subject_second_look_s(growth));
    }
    const Oomen__Growth *known = subject->track->growth;
    if (!subject_grows(subject) || !subject_is_in_reach(subject, known)) {
        return false;
    }
    const double expected = known->per_s * (subject->now_s - subject->kept.at_s);
    return expected >= subject->least_growth / 2 && subject->kept.value + expected >= threshold;
}

/* The agent earns its walks slowly. On a large heap, one taken now could use up the one that the warning will need. */
static bool must_save_walk(const struct model *model, const struct subject *subject, const Oomen__Growth *growth)
{
    const Oomen__Walk *walk = model->memory->walk;
    const double larger =
        walk && subject->track->area == OOMEN__AREA__AREA_HEAP ? growth->peak / subject->kept.value : 1;
    const double cost_s = walk ? state_seconds(walk->duration_us) * fmax(larger, 1) : 0;
    const double until_warning_s = (WARNING_SHARE * subject->limit - growth->peak) / growth->per_s;
    return cost_s >= DEAR_WALK_S && until_warning_s > 0 && until_warning_s * WALK_CPU_SHARE < cost_s;
}

/* The last two measurements rose by a step, and it is time to see whether a third does. */
static bool awaits_next_point(const struct subject *subject, double step)
{
    const size_t count = series_count(subject->track->kept);
    const struct point previous = count > 1 ? series_point(subject->track->kept, count - 2) : subject->kept;
    const bool is_pressing =
        subject->kept.value >= WARNING_SHARE * subject->limit && subject->open_level != OOMEN__LEVEL__LEVEL_WARNING;
    const double gap_s = (subject->kept.at_s - previous.at_s) / (is_pressing ? 8 : 2);
    return subject->kept.value - previous.value >= step &&
           subject->now_s - subject->kept.at_s >= fmax(gap_s, LEAST_GROWTH_S / 4);
}

enum model_walk_need pacing_walk_need(const struct model *model, const struct subject *subject, enum finding finding,
                                      const Oomen__Growth *growth)
{
    const Oomen__Checkpoint *memory = model->memory;
    const Oomen__Track *track = subject->track;
    const double since_s = subject->now_s - state_seconds(memory->walk_at_us);
    if (!state_walks_heap(model) || !tracks_hold_garbage(model, track->area) || subject->now_s < START_UP_S ||
        since_s < LEAST_WALK_GAP_S) {
        return MODEL_WALK_NONE;
    }
    if (warning_waits(model, subject, finding, growth)) {
        return MODEL_WALK_URGENT;
    }
    if (finding != FOUND_NOTHING && must_save_walk(model, subject, growth)) {
        return MODEL_WALK_NONE;
    }
    const double cost = memory->walk ? state_seconds(memory->walk->duration_us) / CHEAP_WALK_S : 1;
    const double step = 2 * subject->least_growth * fmin(fmax(cost, 1), 4);
    const bool has_risen = subject->occupied.value - track->lowest_since_measured >= step;
    bool is_useful = (finding == FOUND_UNMEASURED && since_s >= trend_length_s(growth) / 4) ||
                     (pacing_walks_are_cheap(model) && awaits_next_point(subject, step));
    if (subject_grows(subject)) {
        is_useful |= track->growth->per_s * since_s >= step || since_s >= trend_length_s(track->growth) / 5;
    } else if (since_s >= fmin((subject->now_s - track->kept_rose_s) / 8, LONGEST_WALK_BACKOFF_S)) {
        /* Garbage or soft references can hold occupied memory level while kept memory takes their place. */
        const bool may_hide_growth =
            subject->occupied.value - subject->kept.value >= subject->limit / 4 && since_s >= LEAST_GROWTH_S;
        is_useful |= (has_risen || may_hide_growth) && subject->occupied.value >= subject->limit / 3;
    }
    return is_useful ? MODEL_WALK_USEFUL : MODEL_WALK_NONE;
}

enum model_walk_need model_walk_need(const struct model *model)
{
    enum model_walk_need need = MODEL_WALK_NONE;
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        need = model->outlooks[i].walk_need > need ? model->outlooks[i].walk_need : need;
    }
    return need;
}

/* Any rise counts, steady or not: what was taken before attribution began stays unexplained. */
static bool has_risen_lately(const struct model *model, Oomen__Area area)
{
    Oomen__Track *track = tracks_find(model, area);
    if (!track) {
        return false;
    }
    const struct subject subject = subject_of(model, track);
    const Oomen__Series *series = tracks_level_series(model, track);
    const double lowest = series_lowest_since(series, fmax(subject.now_s / 2, START_UP_S / 2));
    return subject.occupied.value - lowest >= fmin(subject.least_growth, ATTRIBUTION_GROWTH_BYTES) ||
           forecast_growth(model, area);
}

bool model_wants_attribution(const struct model *model, Oomen__Area area)
{
    switch (area) {
    case OOMEN__AREA__AREA_DIRECT:
        return state_used(model, area) >= ATTRIBUTION_DIRECT_BYTES || has_risen_lately(model, area);
    case OOMEN__AREA__AREA_METASPACE:
    case OOMEN__AREA__AREA_CLASS_SPACE:
        return has_risen_lately(model, OOMEN__AREA__AREA_METASPACE) ||
               has_risen_lately(model, OOMEN__AREA__AREA_CLASS_SPACE);
    case OOMEN__AREA__AREA_CODE_CACHE:
        /* Its census is taken whole each time, so nothing is lost by asking late. */
        return forecast_growth(model, area) && state_used(model, area) >= state_limit(model, area) / 2;
    default:
        return has_risen_lately(model, area);
    }
}

bool model_is_tense(const struct model *model)
{
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        if (model->outlooks[i].is_growing && model_forecast(model, MODEL_FORECAST_AREAS[i]).seconds_left < TENSE_S) {
            return true;
        }
    }
    return precursors_is_near_kill(model);
}

bool model_is_brisk(const struct model *model)
{
    const double since_s = state_now_s(model) - LEAST_GROWTH_S;
    for (size_t i = 0; i < model->memory->n_tracks; i++) {
        const Oomen__Track *track = model->memory->tracks[i];
        const Oomen__Series *series = tracks_level_series(model, track);
        const double risen = series_last(series).value - series_lowest_since(series, since_s);
        if (risen * BRISK_S >= tracks_limit(model, track->area) * LEAST_GROWTH_S) {
            return true;
        }
    }
    return false;
}
