#include "model/explain/verdict.h"

#include "model/detect/forecast.h"
#include "model/detect/risk_signs.h"
#include "model/detect/trend.h"
#include "model/explain/ending.h"
#include "model/explain/failure_groups.h"
#include "model/measure/area_history.h"
#include "model/render/summary.h"
#include "model/store/alerts.h"
#include "model/store/message.h"

#include <string.h>

/* Work in flight: memory that a running method holds, and that came after a longer time without growth. */
static bool is_burst(const struct diagnosis *diagnosis)
{
    const Oomen__Suspect *suspect = &diagnosis->suspects.ranked[0];
    return diagnosis->suspects.count > 0 && suspect->n_holder > 0 &&
           strncmp(suspect->holder[0], "local in ", strlen("local in ")) == 0 &&
           diagnosis->growth->began_s > trend_length_s(diagnosis->growth);
}

/* Completes a diagnosis that has its area, stage and growth. */
static Oomen__Verdict *blame_contents(const struct model *model, struct diagnosis *diagnosis)
{
    diagnosis->limited_area = diagnosis->area;
    if (diagnosis->area == OOMEN__AREA__AREA_NATIVE && diagnosis->growth) {
        diagnosis->area = forecast_native_culprit(model, diagnosis->growth);
    }
    suspects_rank(model, diagnosis->area, diagnosis->growth, &diagnosis->suspects);
    if (diagnosis->growth) {
        diagnosis->whole_growth = forecast_from_onset(model, diagnosis->limited_area, diagnosis->growth);
        diagnosis->growth = &diagnosis->whole_growth;
    }
    if (diagnosis->stage == STAGE_WATCH) {
        diagnosis->pattern = OOMEN__PATTERN__PATTERN_GROWTH;
    } else if (diagnosis->growth && !is_burst(diagnosis)) {
        diagnosis->pattern = OOMEN__PATTERN__PATTERN_LEAK;
    } else {
        diagnosis->pattern = OOMEN__PATTERN__PATTERN_OVERLOAD;
    }

    return wording_verdict(model, diagnosis);
}

/* The heap and what lies outside it share the process's memory: the one that grew more is to blame. */
static Oomen__Verdict *blame_process(const struct model *model, enum stage stage, const Oomen__Episode *episode)
{
    const Oomen__Growth *heap = forecast_growth(model, OOMEN__AREA__AREA_HEAP);
    const Oomen__Growth *native = forecast_growth_to_blame(model, OOMEN__AREA__AREA_NATIVE);
    struct diagnosis diagnosis = {
        .area = OOMEN__AREA__AREA_NATIVE, .stage = stage, .growth = native, .episode = episode, .is_of_process = true};
    const double outside_heap = tracks_outside_heap_bytes(model->memory->snapshot);
    if (heap ? !native || heap->grown > native->grown
             : !native && outside_heap < state_used(model, OOMEN__AREA__AREA_PROCESS) / 2) {
        diagnosis.area = OOMEN__AREA__AREA_HEAP;
        diagnosis.growth = heap;
    }
    return blame_contents(model, &diagnosis);
}

Oomen__Verdict *verdict_of_episode(const struct model *model, const Oomen__Episode *episode)
{
    const Oomen__Area area = episode->failure->area;
    struct diagnosis diagnosis = {
        .area = area, .limited_area = area, .stage = STAGE_FAILED, .growth = episode->growth, .episode = episode};
    if (area == OOMEN__AREA__AREA_NATIVE && episode->failure->fatal) {
        return blame_process(model, STAGE_FAILED, episode);
    }
    if (area != OOMEN__AREA__AREA_STACK && !episode->oversized) {
        return blame_contents(model, &diagnosis);
    }
    diagnosis.pattern =
        episode->oversized ? OOMEN__PATTERN__PATTERN_OVERSIZED_ALLOCATION : OOMEN__PATTERN__PATTERN_RECURSION;
    suspects_name_request(episode->failure, &diagnosis.suspects);
    return wording_verdict(model, &diagnosis);
}

Oomen__Verdict *verdict_of_alert(const struct model *model, Oomen__Area area)
{
    const bool is_warning = alerts_level(model, area) == OOMEN__LEVEL__LEVEL_WARNING;
    struct diagnosis diagnosis = {
        .area = area, .stage = is_warning ? STAGE_WARNING : STAGE_WATCH, .growth = forecast_growth(model, area)};
    if (is_warning && !diagnosis.growth) {
        diagnosis.growth = forecast_growth_to_blame(model, area);
    }
    return blame_contents(model, &diagnosis);
}

/* Of the areas at this level that have something to tell, the one with the least time left. */
static Oomen__Area most_pressing(const struct model *model, Oomen__Level level)
{
    Oomen__Area pressing = OOMEN__AREA__AREA_NONE;
    double least_s = NAN;
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        const Oomen__Area area = MODEL_FORECAST_AREAS[i];
        const struct model_forecast forecast = model_forecast(model, area);
        const bool counts =
            level == OOMEN__LEVEL__LEVEL_WARNING ? forecast.level == level : forecast_growth(model, area) != NULL;
        if (counts && (pressing == OOMEN__AREA__AREA_NONE ||
                       (!isnan(forecast.seconds_left) && !(forecast.seconds_left >= least_s)))) {
            pressing = area;
            least_s = forecast.seconds_left;
        }
    }
    return pressing;
}

static Oomen__Verdict *frozen_verdict(const struct model *model, const Oomen__Episode *episode)
{
    return episode->verdict ? message_copy(episode->verdict) : verdict_of_episode(model, episode);
}

/* The failure that the area's open warning foretold, if it has come. */
static const Oomen__Episode *foretold_episode(const struct model *model, Oomen__Area area)
{
    const Oomen__Growth *growth = forecast_growth(model, area);
    for (size_t i = model->memory->n_episodes; i-- > 0;) {
        const Oomen__Episode *episode = model->memory->episodes[i];
        if (episode->failure->area == area && !episode->oversized &&
            (!growth || state_seconds(episode->last_at_us) >= growth->began_s)) {
            return episode;
        }
    }
    return NULL;
}

/* What there is to say of a JVM that memory did not end. NULL in *verdict when out of memory. */
static bool find_trouble(const struct model *model, Oomen__Verdict **verdict)
{
    const Oomen__Checkpoint *memory = model->memory;
    const Oomen__Episode *episode = NULL;
    Oomen__Area area = most_pressing(model, OOMEN__LEVEL__LEVEL_WARNING);
    if (area != OOMEN__AREA__AREA_NONE) {
        episode = foretold_episode(model, area);
    }
    for (size_t i = 0; area == OOMEN__AREA__AREA_NONE && i < memory->n_episodes; i++) {
        episode = !episode || memory->episodes[i]->last_at_us >= episode->last_at_us ? memory->episodes[i] : episode;
    }
    if (area == OOMEN__AREA__AREA_NONE) {
        area = most_pressing(model, OOMEN__LEVEL__LEVEL_WATCH);
    }
    if (!episode && area == OOMEN__AREA__AREA_NONE) {
        return false;
    }
    *verdict = episode ? frozen_verdict(model, episode) : verdict_of_alert(model, area);
    return true;
}

Oomen__Verdict *model_verdict(const struct model *model, bool is_live)
{
    const enum model_ending ending = model_ending(model, is_live);
    const Oomen__Episode *episode = ending_fatal_episode(model, ending);
    if (episode) {
        return frozen_verdict(model, episode);
    }
    if (ending_was_memory_kill(model, ending)) {
        return blame_process(model, STAGE_KILLED, NULL);
    }
    if (ending_left_heap_full(model, ending)) {
        const Oomen__Area heap = OOMEN__AREA__AREA_HEAP;
        return blame_contents(model, &(struct diagnosis){.area = heap,
                                                         .stage = STAGE_VANISHED,
                                                         .growth = forecast_growth_to_blame(model, heap)});
    }
    Oomen__Verdict *verdict = NULL;
    if (!find_trouble(model, &verdict)) {
        verdict = wording_healthy(model);
    }
    return verdict && model_cause(model, is_live) != MODEL_CAUSE_NONE ? wording_after_death(model, verdict) : verdict;
}

void model_verdict_free(Oomen__Verdict *verdict)
{
    message_free(verdict);
}
