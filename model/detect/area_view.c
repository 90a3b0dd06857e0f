#include "model/detect/area_view.h"

#include "model/detect/thrashing.h"
#include "model/detect/trend.h"
#include "model/measure/area_history.h"
#include "model/store/alerts.h"
#include "model/store/thresholds.h"

struct subject subject_of(const struct model *model, Oomen__Track *track)
{
    const Oomen__Area area = track->area;
    struct subject subject = {
        .track = track,
        .now_s = state_now_s(model),
        .limit = tracks_limit(model, area),
        .kept = series_last(track->kept),
        .occupied = series_last(tracks_level_series(model, track)),
        .open_level = alerts_level(model, area),
    };
    subject.is_choked = area == OOMEN__AREA__AREA_HEAP && subject.open_level == OOMEN__LEVEL__LEVEL_WARNING &&
                        thrashing_is_strained(model);
    subject.scale = state_limit(model, area == OOMEN__AREA__AREA_NATIVE ? OOMEN__AREA__AREA_PROCESS : area);
    if (isnan(subject.scale)) {
        subject.scale = subject.limit;
    }
    const double floor = area == OOMEN__AREA__AREA_THREADS ? WATCH_GROWTH_THREADS : WATCH_GROWTH_BYTES;
    subject.large_growth = fmax(floor, WATCH_GROWTH_OF_LEVEL * subject.occupied.value);
    /* What collections leave is a rough measure: it includes what was allocated while they ran. */
    const bool is_rough = tracks_hold_garbage(model, area) && tracks_lack_walks(model);
    subject.least_growth =
        fmin((is_rough ? WARNING_GROWTH_SHARE : WATCH_GROWTH_SHARE) * subject.scale, subject.large_growth);
    return subject;
}

bool subject_is_fresh(const Oomen__Growth *growth, double at_s, double now_s)
{
    return now_s - at_s <= trend_length_s(growth) / 4;
}

double subject_second_look_s(const Oomen__Growth *growth)
{
    return trend_length_s(growth) / 8;
}

bool subject_grows(const struct subject *subject)
{
    const Oomen__Growth *growth = subject->track->growth;
    return growth && (subject->is_choked || subject_is_fresh(growth, growth->seen_s, subject->now_s)) &&
           !(subject->kept.at_s > growth->seen_s && subject->kept.value <= growth->from + growth->grown / 4);
}

bool subject_is_in_reach(const struct subject *subject, const Oomen__Growth *growth)
{
    return growth->grown >= WARNING_GROWTH_SHARE * subject->scale &&
           FORECAST_REACH * growth->grown >= subject->limit - growth->peak;
}
