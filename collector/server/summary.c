#include "collector/server/summary.h"

#include "model/model.h"
#include "proto/identity_limits.h"

#include <math.h>
#include <string.h>

enum { RECURRENCE_S = 3600 };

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

/* A stack overflow costs one request, however often it is caught. A full code cache stops the compiler for good. */
static enum failure_level level_of_failures(const struct model *model, Oomen__Area area, enum model_cause cause)
{
    const Oomen__Checkpoint *state = model_state(model);
    uint64_t recent = 0;
    uint64_t within_hour = 0;
    bool is_thrashing = false;
    for (size_t i = 0; i < state->n_episodes; i++) {
        const Oomen__Episode *episode = state->episodes[i];
        const double age_s = ((double)model_now_us(model) - (double)episode->last_at_us) / 1e6;
        recent += episode->failure->area == area && age_s < SUMMARY_FAILURE_S ? episode->count : 0;
        is_thrashing |= episode->failure->area == area && age_s < SUMMARY_FAILURE_S &&
                        episode->failure->kind == OOMEN__FAILURE_KIND__FAILURE_THRASHING;
        within_hour += episode->failure->area == area && age_s < RECURRENCE_S ? episode->count : 0;
    }
    if (recent == 0)
        return FAILURE_NONE;
    if (area == OOMEN__AREA__AREA_STACK)
        return cause == MODEL_CAUSE_NONE ? FAILURE_SURVIVED : FAILURE_CRIPPLING;
    const bool is_still_full = model_forecast(model, area).level == OOMEN__LEVEL__LEVEL_WARNING;
    return cause == MODEL_CAUSE_MEMORY || within_hour > 1 || is_thrashing || is_still_full ||
                   area == OOMEN__AREA__AREA_CODE_CACHE
               ? FAILURE_CRIPPLING
               : FAILURE_SURVIVED;
}

static void take_failures(const struct model *model, struct run_summary *summary)
{
    for (size_t i = 0; i < SUMMARY_FAILURE_AREAS; i++) {
        const Oomen__Area area = i < MODEL_FORECAST_AREA_COUNT ? MODEL_FORECAST_AREAS[i] : OOMEN__AREA__AREA_STACK;
        summary->failures[i] = (struct area_failures){area, level_of_failures(model, area, summary->cause),
                                                      model_failure_count(model, area)};
        if (summary->failures[i].count > 0)
            raise_rank(summary, RUN_FAILED);
    }
}

struct run_summary summary_of(const struct model *model, bool is_live)
{
    const Oomen__Jvm unknown = OOMEN__JVM__INIT;
    const Oomen__Jvm *jvm = model_state(model)->jvm ? model_state(model)->jvm : &unknown;
    struct run_summary summary = {.pid = jvm->pid,
                                  .start_epoch_ms = jvm->start_epoch_ms,
                                  .duration_us = model_now_us(model),
                                  .ending = model_ending(model, is_live),
                                  .cause = model_cause(model, is_live),
                                  .seconds_left = INFINITY};
    copy_name(summary.service, sizeof summary.service, jvm->service);
    copy_name(summary.host, sizeof summary.host, jvm->host);
    if (summary.cause != MODEL_CAUSE_NONE)
        raise_rank(&summary, summary.cause == MODEL_CAUSE_MEMORY ? RUN_FAILED : RUN_KILLED);
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        const struct model_forecast forecast = model_forecast(model, MODEL_FORECAST_AREAS[i]);
        if (forecast.level == OOMEN__LEVEL__LEVEL_NONE)
            continue;
        raise_rank(&summary, forecast.level == OOMEN__LEVEL__LEVEL_WARNING ? RUN_WARNED : RUN_WATCHED);
        summary.level = forecast.level > summary.level ? forecast.level : summary.level;
        summary.seconds_left = fmin(summary.seconds_left, forecast.seconds_left);
    }
    take_failures(model, &summary);
    return summary;
}

static json_t *labels_of(const Oomen__Jvm *jvm)
{
    json_t *labels = jvm && jvm->n_labels > 0 ? json_object() : NULL;
    for (size_t i = 0; labels && i < jvm->n_labels && i < LABELS_MAX; i++) {
        char key[LABEL_KEY_BYTES];
        char value[LABEL_VALUE_BYTES];
        copy_name(key, sizeof key, jvm->labels[i]->key);
        copy_name(value, sizeof value, jvm->labels[i]->value);
        json_object_set_new(labels, key, json_string(value));
    }
    return labels;
}

void summary_forget(struct run_story *story)
{
    json_decref(story->labels);
    free(story->verdict);
    free(story->owner);
    *story = (struct run_story){0};
}

void summary_tell(const struct model *model, const struct run_summary *summary, struct run_story *story)
{
    summary_forget(story);
    story->labels = labels_of(model_state(model)->jvm);
    Oomen__Verdict *verdict =
        summary->rank > RUN_HEALTHY ? model_verdict(model, summary->ending == MODEL_RUNNING) : NULL;
    if (!verdict)
        return;
    story->verdict = strdup(text_safe(verdict->summary).text);
    story->area = verdict->area;
    if (verdict->n_suspects > 0 && verdict->suspects[0]->owner)
        story->owner = strdup(names_short_field(verdict->suspects[0]->owner->field).text);
    model_verdict_free(verdict);
}
