#include "collector/json.h"
#include "collector/ranking.h"
#include "collector/report/report.h"
#include "model/model.h"

#include "collector/report/account.h"
#include <math.h>
#include <stdlib.h>

bool report_is_live(struct recording *recording, const struct model *model)
{
    if (recording_is_live(recording) || model_now_us(model) >= recording_end_us(recording))
        return recording_is_live(recording);
    /* A kill can leave the newest segment half made. The last moment that can be shown is then the end. */
    struct model *last = recording_try_load(recording, RECORDING_END);
    const bool is_earlier = last && model_now_us(model) < model_now_us(last);
    model_free(last);
    return is_earlier;
}

Oomen__Verdict *report_verdict(struct recording *recording, const struct model *model)
{
    const bool is_live = report_is_live(recording, model);
    Oomen__Verdict *verdict = model_verdict(model, is_live);
    char *summary = NULL;
    if (verdict && !is_live && recording_health(recording)->is_torn &&
        asprintf(&summary, "the trace is torn, so its end is missing. From what is left: %s", verdict->summary) >= 0) {
        free(verdict->summary);
        verdict->summary = summary;
    }
    return verdict;
}

static json_t *cause_value(enum model_cause cause)
{
    static const char *const keys[] = {
        [MODEL_CAUSE_MEMORY] = "memory", [MODEL_CAUSE_OTHER] = "other", [MODEL_CAUSE_UNKNOWN] = "unknown"};
    return json_name(keys[cause]);
}

static json_t *names_or_null(char *const *names, size_t count)
{
    return count > 0 ? json_names(names, count) : json_null();
}

static json_t *labels_value(const Oomen__Jvm *jvm)
{
    json_t *labels = json_object();
    for (size_t i = 0; i < jvm->n_labels; i++)
        json_object_set_new(labels, text_safe(jvm->labels[i]->key).text, json_name(jvm->labels[i]->value));
    return labels;
}

static json_t *jvm_value(const Oomen__Jvm *jvm)
{
    static const Oomen__Jvm unknown = OOMEN__JVM__INIT;
    jvm = jvm ? jvm : &unknown;
    return json_pack("{so so so so so so so so so}", "pid", JSON_KNOWN(jvm, pid), "service", json_name(jvm->service),
                     "version", json_name(jvm->version), "collector", json_name(jvm->collector), "host",
                     json_name(jvm->host), "start_epoch_ms", JSON_KNOWN(jvm, start_epoch_ms), "attached_at_s",
                     json_seconds_if(jvm->has_attached_at_us, jvm->attached_at_us), "flags",
                     json_names(jvm->flags, jvm->n_flags), "labels", labels_value(jvm));
}

static json_t *index_value(size_t index, size_t count)
{
    return json_count_if(index < count, index);
}

static json_t *owner_value(const Oomen__Owner *owner)
{
    return !owner
               ? json_null()
               : json_pack("{so so so so}", "field", json_name(owner->field), "instances", JSON_KNOWN(owner, instances),
                           "entries", JSON_KNOWN(owner, entries), "bound", JSON_KNOWN(owner, bound));
}

static json_t *suspect_value(const Oomen__Suspect *suspect)
{
    return json_pack(
        "{so so so so so so so so so so so so so}", "owner", owner_value(suspect->owner), "class",
        json_name(suspect->class_name), "bytes", JSON_KNOWN(suspect, bytes), "error_bytes",
        JSON_KNOWN(suspect, error_bytes), "objects", JSON_KNOWN(suspect, objects), "growth_bytes_per_s",
        json_measure(suspect->has_growth_bytes_per_s ? round(suspect->growth_bytes_per_s * 1e3) / 1e3 : NAN), "stack",
        names_or_null(suspect->stack, suspect->n_stack), "holder", names_or_null(suspect->holder, suspect->n_holder),
        "retained_bytes", JSON_KNOWN(suspect, retained_bytes), "shared_with",
        names_or_null(suspect->shared_with, suspect->n_shared_with), "label", json_name(suspect->label), "own_frame",
        index_value(names_entry_frame(suspect), suspect->n_stack), "own_step",
        index_value(names_first_own(suspect->holder, suspect->n_holder), suspect->n_holder));
}

json_t *verdict_value(const Oomen__Verdict *verdict)
{
    json_t *suspects = json_array();
    for (size_t i = 0; i < verdict->n_suspects; i++)
        json_array_append_new(suspects, suspect_value(verdict->suspects[i]));
    return json_pack("{so so ss ss so so so so so}", "more_memory",
                     json_name(verdict->has_more_memory ? text_more_memory_key(verdict->more_memory) : NULL),
                     "explained", json_measure(verdict->has_explained ? round(verdict->explained * 100) / 100 : NAN),
                     "area", text_area_key(verdict->area), "pattern", text_pattern_key(verdict->pattern), "summary",
                     json_name(verdict->summary), "advice", json_name(verdict->advice), "suspects", suspects,
                     "evidence", json_names(verdict->evidence, verdict->n_evidence), "began_at_s",
                     json_measure(verdict->growth ? verdict->growth->began_s : NAN));
}

static json_t *forecasts_value(const struct model *model)
{
    json_t *forecasts = json_object();
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        const struct model_forecast forecast = model_forecast(model, MODEL_FORECAST_AREAS[i]);
        json_object_set_new(forecasts, text_area_key(MODEL_FORECAST_AREAS[i]),
                            json_pack("{ss so so so so so so}", "level", text_level_key(forecast.level), "kept",
                                      json_measure(forecast.kept), "limit", json_measure(round(forecast.limit)),
                                      "growth_per_s", json_measure(forecast.growth_per_s), "seconds_left",
                                      json_measure(forecast.seconds_left), "seconds_left_least",
                                      json_measure(forecast.seconds_left_least), "seconds_left_most",
                                      json_measure(forecast.seconds_left_most)));
    }
    return forecasts;
}

static json_t *alerts_value(const Oomen__Checkpoint *state)
{
    json_t *alerts = json_array();
    for (size_t i = 0; i < state->n_alerts; i++) {
        const Oomen__AlertSpan *span = state->alerts[i];
        const Oomen__Alert *alert = span->alert;
        json_array_append_new(
            alerts, json_pack("{so ss ss so so}", "at_s", json_seconds_if(true, span->at_us), "level",
                              text_level_key(alert->level), "area", text_area_key(alert->area), "seconds_left",
                              json_measure(alert->has_seconds_left ? alert->seconds_left : NAN), "cleared_at_s",
                              json_seconds_if(span->has_cleared_at_us, span->cleared_at_us)));
    }
    return alerts;
}

static json_t *episode_value(const Oomen__Episode *episode)
{
    const Oomen__Failure *failure = episode->failure;
    return json_pack("{so ss so so so so so so so so so so so so}", "at_s", json_seconds_if(true, episode->at_us),
                     "area", text_area_key(failure->area), "message", json_name(failure->message), "thread",
                     json_name(failure->thread), "request_bytes", JSON_KNOWN(failure, request_bytes), "count",
                     json_count(episode->count), "request_class", json_name(failure->request_class), "stack",
                     names_or_null(failure->stack, failure->n_stack), "entered_by",
                     names_or_null(failure->entered_by, failure->n_entered_by), "depth", JSON_KNOWN(failure, depth),
                     "bytes_per_frame", JSON_KNOWN(failure, bytes_per_frame), "detail", json_name(failure->detail),
                     "last_at_s", json_seconds_if(true, episode->last_at_us), "verdict",
                     episode->verdict ? verdict_value(episode->verdict) : json_null());
}

static json_t *failures_value(const Oomen__Checkpoint *state)
{
    json_t *failures = json_array();
    for (size_t i = 0; i < state->n_episodes; i++)
        json_array_append_new(failures, episode_value(state->episodes[i]));
    return failures;
}

static json_t *gc_value(const Oomen__GcTotals *gc)
{
    return json_pack("{so so so so}", "pauses", json_count(gc->pauses), "pause_total_s",
                     json_seconds_if(true, gc->pause_us), "pause_longest_s",
                     json_seconds_if(gc->pauses > 0, gc->longest_pause_us), "full_collections",
                     json_count(gc->full_collections));
}

static json_t *site_value(const struct model *model, const struct model_site *site, json_t *pool)
{
    return json_pack("{so so ss so so so so so so so so so}", "class", json_name(site->class_name), "stack",
                     json_pooled_names(pool, (char *const *)site->frames, site->frame_count), "area",
                     text_area_key(site->area), "label", json_name(site->label), "allocated_bytes",
                     json_count(site->allocated_bytes), "allocated_objects", json_count(site->allocated_objects),
                     "live_bytes", json_count(site->live_bytes), "live_objects", json_count(site->live_objects),
                     "kept_bytes", json_count(site->kept_bytes), "grown_bytes",
                     json_measure(model_site_growth_bytes(model, site)), "live_samples", json_count(site->live_samples),
                     "gcs_survived", json_count(site->gcs_survived));
}

static json_t *sites_value(const struct model *model)
{
    const struct model_site **sites = ranking_sites(model);
    json_t *pool = json_object();
    json_t *values = sites && pool ? json_array() : NULL;
    for (size_t i = 0; values && sites[i]; i++)
        json_array_append_new(values, site_value(model, sites[i], pool));
    json_decref(pool);
    free(sites);
    return values;
}

static json_t *notes_value(const Oomen__Jvm *jvm, const struct recording_health *health)
{
    json_t *notes = json_array();
    for (size_t i = 0; i < health->note_count; i++)
        json_array_append_new(notes, json_name(health->notes[i]));
    for (size_t i = 0; jvm && i < jvm->n_notes; i++)
        json_array_append_new(notes, json_name(jvm->notes[i]));
    return notes;
}

json_t *report_value(struct recording *recording, const struct model *model)
{
    const Oomen__Checkpoint *state = model_state(model);
    const struct recording_health *health = recording_health(recording);
    const bool is_live = report_is_live(recording, model);
    Oomen__Verdict *verdict = report_verdict(recording, model);
    if (!verdict)
        return NULL;
    json_t *report = json_pack(
        "{so so ss so so so so so so so so so so so}", "jvm", jvm_value(state->jvm), "duration_s",
        json_seconds_if(true, model_now_us(model)), "ending", text_ending_key(model_ending(model, is_live)), "ended_by",
        cause_value(model_cause(model, is_live)), "verdict", verdict_value(verdict), "alerts", alerts_value(state),
        "failures", failures_value(state), "forecasts", forecasts_value(model), "account", account_value(model), "gc",
        gc_value(state->gc), "sites", sites_value(model), "heap", inspect_value(model), "notes",
        notes_value(state->jvm, health), "dropped", json_count(model_dropped(model) + health->dropped));
    model_verdict_free(verdict);
    return report;
}

bool report_json(FILE *out, struct recording *recording, const struct model *model)
{
    return json_print(out, report_value(recording, model), true);
}
