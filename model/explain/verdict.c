#include "model/explain/verdict.h"

#include "model/detect/forecast.h"
#include "model/detect/time_left.h"
#include "model/explain/charges.h"
#include "model/explain/ending.h"
#include "model/explain/facts.h"
#include "model/explain/pattern.h"
#include "model/explain/suspects.h"
#include "model/measure/area_limit.h"
#include "model/store/alerts.h"
#include "model/store/thresholds.h"

#include <string.h>

/* Completes a diagnosis that has its area, stage and growth. */
static void blame_contents(const struct model *model, struct diagnosis *diagnosis)
{
    diagnosis->limited_area = diagnosis->area;
    if (diagnosis->area == OOMEN__AREA__AREA_NATIVE && diagnosis->growth) {
        diagnosis->area = forecast_native_culprit(model, diagnosis->growth);
    }
    if (diagnosis->area == OOMEN__AREA__AREA_CONTAINER) {
        charges_rank_tenants(model, diagnosis->growth, &diagnosis->suspects);
    } else {
        suspects_rank(model, diagnosis->area, diagnosis->growth, &diagnosis->suspects);
    }
    if (diagnosis->growth) {
        diagnosis->whole_growth = forecast_from_onset(model, diagnosis->limited_area, diagnosis->growth);
        diagnosis->growth = &diagnosis->whole_growth;
    }
    pattern_decide(model, diagnosis);
    facts_gather(model, diagnosis);
}

/* Once mapped files have used up their room, the JVM's own next request is refused too. */
static bool files_took_addresses(const struct model *model, double outside_heap)
{
    const double mapped = state_used(model, OOMEN__AREA__AREA_MAPPED);
    return mapped >= NEARLY_FULL_SHARE * state_limit(model, OOMEN__AREA__AREA_MAPPED) && mapped > outside_heap;
}

/* The heap, what lies outside it and the rest of the container share one limit: the one that grew most is to blame. */
static void blame_process(const struct model *model, struct diagnosis *diagnosis)
{
    const Oomen__Growth *heap = state_growth(model, OOMEN__AREA__AREA_HEAP);
    const Oomen__Growth *native = forecast_growth_to_blame(model, OOMEN__AREA__AREA_NATIVE);
    const double outside_heap = area_limit_outside_heap_bytes(model->memory->snapshot);
    const bool is_heap = heap ? !native || heap->grown > native->grown
                              : !native && outside_heap < state_used(model, OOMEN__AREA__AREA_PROCESS) / 2;
    diagnosis->is_of_process = true;
    diagnosis->area = is_heap ? OOMEN__AREA__AREA_HEAP : OOMEN__AREA__AREA_NATIVE;
    diagnosis->growth = is_heap ? heap : native;
    const Oomen__Growth *container = forecast_growth_to_blame(model, OOMEN__AREA__AREA_CONTAINER);
    const double others = state_used(model, OOMEN__AREA__AREA_CONTAINER);
    const bool is_container = container
                                  ? !diagnosis->growth || container->grown > diagnosis->growth->grown
                                  : others > (diagnosis->growth ? 2 : 1) * state_used(model, OOMEN__AREA__AREA_PROCESS);
    if (is_container && diagnosis->stage == STAGE_KILLED) {
        diagnosis->area = OOMEN__AREA__AREA_CONTAINER;
        diagnosis->growth = container;
    }
    if (diagnosis->episode && files_took_addresses(model, outside_heap)) {
        diagnosis->area = OOMEN__AREA__AREA_MAPPED;
        diagnosis->growth = forecast_growth_to_blame(model, diagnosis->area);
    }
    blame_contents(model, diagnosis);
}

void verdict_of_episode(const struct model *model, const Oomen__Episode *episode, struct diagnosis *diagnosis)
{
    const Oomen__Area area = episode->failure->area;
    *diagnosis = (struct diagnosis){
        .area = area, .limited_area = area, .stage = STAGE_FAILED, .growth = episode->growth, .episode = episode};
    if (area == OOMEN__AREA__AREA_NATIVE && episode->failure->fatal) {
        blame_process(model, diagnosis);
    } else if (area != OOMEN__AREA__AREA_STACK && !episode->oversized) {
        blame_contents(model, diagnosis);
    } else {
        diagnosis->pattern =
            episode->oversized ? OOMEN__PATTERN__PATTERN_OVERSIZED_ALLOCATION : OOMEN__PATTERN__PATTERN_RECURSION;
        suspects_name_request(episode->failure, &diagnosis->suspects);
        const bool is_too_long = episode->failure->kind == OOMEN__FAILURE_KIND__FAILURE_ARRAY_LIMIT;
        diagnosis->more_memory =
            is_too_long ? OOMEN__MORE_MEMORY__MORE_MEMORY_NO : OOMEN__MORE_MEMORY__MORE_MEMORY_UNKNOWN;
        facts_gather(model, diagnosis);
    }
}

void verdict_of_alert(const struct model *model, Oomen__Area area, struct diagnosis *diagnosis)
{
    const bool is_warning = alerts_level(model, area) == OOMEN__LEVEL__LEVEL_WARNING;
    *diagnosis = (struct diagnosis){
        .area = area, .stage = is_warning ? STAGE_WARNING : STAGE_WATCH, .growth = state_growth(model, area)};
    if (is_warning && !diagnosis->growth) {
        diagnosis->growth = forecast_growth_to_blame(model, area);
    }
    blame_contents(model, diagnosis);
}

void verdict_of_inspection(const struct model *model, struct diagnosis *diagnosis)
{
    const Oomen__Area heap = OOMEN__AREA__AREA_HEAP;
    *diagnosis = (struct diagnosis){
        .area = heap, .limited_area = heap, .stage = STAGE_INSPECTED, .pattern = OOMEN__PATTERN__PATTERN_GROWTH};
    suspects_rank(model, heap, NULL, &diagnosis->suspects);
    diagnosis->reason = pattern_reason_of_owner(diagnosis->suspects.ranked[0].owner);
    facts_gather(model, diagnosis);
}

/* Of the areas at this level that have something to tell, the one with the least time left. */
static Oomen__Area most_pressing(const struct model *model, Oomen__Level level)
{
    Oomen__Area pressing = OOMEN__AREA__AREA_NONE;
    double least_s = NAN;
    for (size_t i = 0; i < MODEL_FORECAST_AREA_COUNT; i++) {
        const Oomen__Area area = MODEL_FORECAST_AREAS[i];
        const struct model_forecast forecast = time_left_of(model, area);
        const bool counts = level == OOMEN__LEVEL__LEVEL_WARNING
                                ? forecast.level == level
                                : state_growth(model, area) && !state_is_paused(model, area);
        if (counts && (pressing == OOMEN__AREA__AREA_NONE ||
                       (!isnan(forecast.seconds_left) && !(forecast.seconds_left >= least_s)))) {
            pressing = area;
            least_s = forecast.seconds_left;
        }
    }
    return pressing;
}

/* The failure that the area's open warning foretold, if it has come. */
static const Oomen__Episode *foretold_episode(const struct model *model, Oomen__Area area)
{
    const Oomen__Growth *growth = state_growth(model, area);
    for (size_t i = model->memory->n_episodes; i-- > 0;) {
        const Oomen__Episode *episode = model->memory->episodes[i];
        if (episode->failure->area == area && !episode->oversized &&
            (!growth || state_seconds(episode->last_at_us) >= growth->began_s)) {
            return episode;
        }
    }
    return NULL;
}

/* For a JVM that memory did not end: an open warning leads, then a failure that it survived, then a growth. */
static const Oomen__Episode *find_trouble(const struct model *model, struct diagnosis *diagnosis)
{
    const Oomen__Checkpoint *memory = model->memory;
    Oomen__Area area = most_pressing(model, OOMEN__LEVEL__LEVEL_WARNING);
    const Oomen__Episode *episode = area != OOMEN__AREA__AREA_NONE ? foretold_episode(model, area) : NULL;
    for (size_t i = 0; area == OOMEN__AREA__AREA_NONE && i < memory->n_episodes; i++) {
        episode = !episode || memory->episodes[i]->last_at_us >= episode->last_at_us ? memory->episodes[i] : episode;
    }
    if (episode) {
        return episode;
    }
    area = area != OOMEN__AREA__AREA_NONE ? area : most_pressing(model, OOMEN__LEVEL__LEVEL_WATCH);
    if (area != OOMEN__AREA__AREA_NONE) {
        verdict_of_alert(model, area, diagnosis);
    } else {
        *diagnosis = (struct diagnosis){.stage = STAGE_HEALTHY, .suspects.explained = NAN};
        facts_gather(model, diagnosis);
    }
    return NULL;
}

const Oomen__Episode *verdict_of_run(const struct model *model, bool is_live, struct diagnosis *diagnosis)
{
    const Oomen__Area heap = OOMEN__AREA__AREA_HEAP;
    const enum model_ending ending = ending_of(model, is_live);
    const Oomen__Episode *episode = ending_fatal_episode(model, ending);
    if (episode) {
        return episode;
    }
    if (ending_was_memory_kill(model, ending)) {
        *diagnosis = (struct diagnosis){.stage = STAGE_KILLED};
        blame_process(model, diagnosis);
    } else if (ending_left_heap_full(model, ending)) {
        *diagnosis =
            (struct diagnosis){.area = heap, .stage = STAGE_VANISHED, .growth = forecast_growth_to_blame(model, heap)};
        blame_contents(model, diagnosis);
    } else {
        episode = find_trouble(model, diagnosis);
        diagnosis->has_ended = ending != MODEL_RUNNING;
    }
    return episode;
}
