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

const Oomen__Alert *alerts_open(const struct model *model, Oomen__Area area)
{
    const Oomen__AlertSpan *span = find_open(model, area);
    return span ? span->alert : NULL;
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
    if ((unsigned)alert->level > OOMEN__LEVEL__LEVEL_WARNING || (unsigned)alert->area > OOMEN__AREA__AREA_CONTAINER) {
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

const Oomen__AlertSpan *alerts_latest_warning(const struct model *model, Oomen__Area area)
{
    for (size_t i = model->memory->n_alerts; i-- > 0;) {
        const Oomen__AlertSpan *span = model->memory->alerts[i];
        if (span->alert->area == area && span->alert->level == OOMEN__LEVEL__LEVEL_WARNING) {
            return span;
        }
    }
    return NULL;
}
