#include "model/detect/alert_levels.h"

#include "model/detect/time_left.h"
#include "model/store/alerts.h"
#include "model/store/thresholds.h"

/* A warning after the event is noise: the verdict has said more. */
static bool has_just_failed(const struct model *model, Oomen__Area area)
{
    for (size_t i = 0; i < model->memory->n_episodes; i++) {
        const Oomen__Episode *episode = model->memory->episodes[i];
        if (episode->failure->area == area && !episode->oversized &&
            state_now_s(model) - state_seconds(episode->last_at_us) < EPISODE_GAP_S) {
            return true;
        }
    }
    return false;
}

static bool is_worth_repeating(const Oomen__Alert *open, double seconds_left)
{
    return open && open->level == OOMEN__LEVEL__LEVEL_WARNING && open->repeats < MOST_REPEATS &&
           seconds_left >= REPEAT_LEAST_S && REPEAT_SHRINKAGE * seconds_left <= open->seconds_left;
}

bool alert_levels_next(const struct model *model, Oomen__Alert *alert)
{
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        const Oomen__Area area = MODEL_FORECAST_AREAS[i];
        const Oomen__Level level = model->outlooks[i].level;
        const Oomen__Level open = alerts_level(model, area);
        const Oomen__Alert *told = alerts_open(model, area);
        const double seconds_left = time_left_of(model, area).seconds_left;
        const bool is_repeat = level == open && is_worth_repeating(told, seconds_left);
        if (level < open || ((level > open || is_repeat) && !has_just_failed(model, area))) {
            oomen__alert__init(alert);
            alert->area = area;
            alert->level = level;
            alert->has_repeats = is_repeat;
            alert->repeats = is_repeat ? told->repeats + 1 : 0;
            alert->has_seconds_left = level != OOMEN__LEVEL__LEVEL_NONE && !isnan(seconds_left);
            alert->seconds_left = alert->has_seconds_left ? seconds_left : 0;
            return true;
        }
    }
    return false;
}
