#include "model/store/alerts.h"

#include "model/store/message.h"

static Oomen__AlertSpan *find_open(const struct model *model, Oomen__Area area)
{
    for (size_t i = model->memory->n_alerts; i-- > 0;) {
        Oomen__AlertSpan *span = model->memory->alerts[i];
        if (span->alert->area == area) {
            return span->has_cleared_at_us ? NULL : span;
        }
    }
    return NULL;
}

Oomen__Level alerts_level(const struct model *model, Oomen__Area area)
{
    const Oomen__AlertSpan *span = find_open(model, area);
    return span ? span->alert->level : OOMEN__LEVEL__LEVEL_NONE;
}

void alerts_forget(Oomen__Checkpoint *memory, size_t most)
{
    for (Oomen__Level level = OOMEN__LEVEL__LEVEL_WATCH; level <= OOMEN__LEVEL__LEVEL_WARNING; level++) {
        for (size_t i = 0; i < memory->n_alerts && memory->n_alerts > most;) {
            if (memory->alerts[i]->has_cleared_at_us && memory->alerts[i]->alert->level == level) {
                message_remove(memory->alerts, &memory->n_alerts, i);
            } else {
                i++;
            }
        }
    }
}

bool alerts_note(struct model *model, const Oomen__Alert *alert)
{
    if ((unsigned)alert->level > OOMEN__LEVEL__LEVEL_WARNING || (unsigned)alert->area > OOMEN__AREA__AREA_PROCESS) {
        return false;
    }
    Oomen__AlertSpan *open = find_open(model, alert->area);
    if (open) {
        open->has_cleared_at_us = true;
        open->cleared_at_us = model->now_us;
    }
    if (alert->level == OOMEN__LEVEL__LEVEL_NONE) {
        return true;
    }
    Oomen__Alert raised = *alert;
    Oomen__AlertSpan span = OOMEN__ALERT_SPAN__INIT;
    span.at_us = model->now_us;
    span.alert = &raised;
    alerts_forget(model->memory, MOST_ALERTS - 1);
    if (!message_append(&model->memory->alerts, &model->memory->n_alerts, &span)) {
        /* Or the agent would be told of the same change for ever. */
        for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
            model->outlooks[i].level = alerts_level(model, MODEL_FORECAST_AREAS[i]);
        }
        return false;
    }
    return true;
}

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

bool model_next_alert(const struct model *model, Oomen__Alert *alert)
{
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        const Oomen__Area area = MODEL_FORECAST_AREAS[i];
        const Oomen__Level level = model->outlooks[i].level;
        const Oomen__Level open = alerts_level(model, area);
        if (level < open || (level > open && !has_just_failed(model, area))) {
            const double seconds_left = model_forecast(model, area).seconds_left;
            oomen__alert__init(alert);
            alert->area = area;
            alert->level = level;
            alert->has_seconds_left = level != OOMEN__LEVEL__LEVEL_NONE && !isnan(seconds_left);
            alert->seconds_left = alert->has_seconds_left ? seconds_left : 0;
            return true;
        }
    }
    return false;
}
