#include "collector/server/summary.h"

#include "model/model.h"

#include <math.h>
#include <string.h>

const char *summary_rank_key(enum run_rank rank)
{
    static const char *const KEYS[] = {"healthy", "watch", "killed", "warning", "failed"};
    return KEYS[rank];
}

static void copy_name(char *into, size_t size_bytes, const char *name)
{
    struct text text = text_in(into, size_bytes);
    text_add(&text, "%s", name && *name ? name : "unknown");
}

static void raise_rank(struct run_summary *summary, enum run_rank rank)
{
    if (rank > summary->rank)
        summary->rank = rank;
}

struct run_summary summary_of(const struct model *model, bool is_live)
{
    const Oomen__Jvm unknown = OOMEN__JVM__INIT;
    const Oomen__Jvm *jvm = model_state(model)->jvm ? model_state(model)->jvm : &unknown;
    struct run_summary summary = {.pid = jvm->pid,
                                  .start_epoch_ms = jvm->start_epoch_ms,
                                  .duration_us = model_now_us(model),
                                  .ending = model_ending(model, is_live),
                                  .seconds_left = INFINITY};
    copy_name(summary.service, sizeof summary.service, jvm->service);
    copy_name(summary.host, sizeof summary.host, jvm->host);
    if (summary.ending == MODEL_KILLED || summary.ending == MODEL_CRASHED)
        raise_rank(&summary, RUN_KILLED);
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        const struct model_forecast forecast = model_forecast(model, MODEL_FORECAST_AREAS[i]);
        if (forecast.level == OOMEN__LEVEL__LEVEL_NONE)
            continue;
        raise_rank(&summary, forecast.level == OOMEN__LEVEL__LEVEL_WARNING ? RUN_WARNED : RUN_WATCHED);
        summary.seconds_left = fmin(summary.seconds_left, forecast.seconds_left);
    }
    for (size_t area = 0; area < RUN_FAILURE_AREAS; area++)
        if ((summary.failures[area] = model_failure_count(model, (Oomen__Area)area)) > 0)
            raise_rank(&summary, RUN_FAILED);
    return summary;
}

char *summary_verdict(const struct model *model, const struct run_summary *summary)
{
    Oomen__Verdict *verdict =
        summary->rank > RUN_HEALTHY ? model_verdict(model, summary->ending == MODEL_RUNNING) : NULL;
    char *sentence = verdict ? strdup(text_safe(verdict->summary).text) : NULL;
    model_verdict_free(verdict);
    return sentence;
}
