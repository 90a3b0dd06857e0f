#include "model/explain/facts.h"

#include "model/detect/risk_signs.h"
#include "model/detect/thrashing.h"
#include "model/detect/time_left.h"

#include "model/measure/area_history.h"
#include "model/measure/area_limit.h"
#include "model/measure/gc_history.h"
#include "model/store/series.h"
#include "model/store/thresholds.h"

#include <stdlib.h>

/* True when the method that made the suspect is on the failing stack. */
static bool made_suspect(const Oomen__Failure *failure, const Oomen__Suspect *suspect)
{
    const size_t own = names_first_own(suspect->stack, suspect->n_stack);
    const char *maker = suspect->stack[own < suspect->n_stack ? own : 0];
    const size_t length = strcspn(maker, ":");
    for (size_t i = 0; i < failure->n_stack; i++) {
        if (strcspn(failure->stack[i], ":") == length && strncmp(failure->stack[i], maker, length) == 0) {
            return true;
        }
    }
    return false;
}

static bool hit_other_code(const struct diagnosis *diagnosis)
{
    const Oomen__Failure *failure = diagnosis->episode ? diagnosis->episode->failure : NULL;
    const Oomen__Suspect *suspect = &diagnosis->suspects.ranked[0];
    return failure && diagnosis->reason == REASON_OUTLIVES_WORK && diagnosis->suspects.count > 0 &&
           suspect->n_stack > 0 && failure->n_stack > 0 && failure->area != OOMEN__AREA__AREA_CODE_CACHE &&
           !made_suspect(failure, suspect);
}

static double dead_direct_bytes(const struct model *model)
{
    const Oomen__Walk *walk = model->memory->walk;
    const double used = state_used(model, OOMEN__AREA__AREA_DIRECT);
    const double dead =
        walk && !walk->is_partial ? used - state_known(walk->has_direct_bytes, walk->direct_bytes) : NAN;
    return dead >= used / 2 ? dead : 0;
}

static struct circumstances circumstances_of(const struct model *model)
{
    const Oomen__Checkpoint *memory = model->memory;
    const Oomen__Snapshot *snapshot = memory->snapshot;
    const double heap_limit = state_limit(model, OOMEN__AREA__AREA_HEAP);
    const Oomen__Track *heap = state_track(model, OOMEN__AREA__AREA_HEAP);
    const char *heap_flag = state_flag(model, "MaxHeapSize");
    const double soft_bytes = memory->walk ? (double)memory->walk->soft_bytes : 0;
    return (struct circumstances){
        .heap_limit = heap_limit,
        .outside_heap = area_limit_outside_heap_bytes(snapshot),
        .heap_kept = heap ? fmax(series_last(heap->kept).value, 0) : 0,
        .beside_heap =
            area_limit_outside_heap_bytes(snapshot) + fmax(state_used(model, OOMEN__AREA__AREA_CONTAINER), 0),
        .process_used = area_limit_charged_bytes(model),
        .process_limit = area_limit_of_charge(model),
        .account = snapshot ? snapshot->account : NULL,
        .limits_overlap = risk_limits_overlap(model),
        .is_heap_set_too_large = risk_is_heap_set_too_large(model),
        .heap_setting = heap_flag ? strtod(heap_flag, NULL) : heap_limit,
        .is_near_kill = risk_is_near_kill(model),
        .thread_limit = snapshot && snapshot->has_thread_limit ? snapshot->thread_limit : 0,
        .thrashing = thrashing_goes_on(model) ? memory->gc : NULL,
        .stalls = snapshot ? snapshot->allocation_stalls : 0,
        .region_waste = memory->walk && risk_wastes_regions(model) ? (double)memory->walk->waste_bytes : 0,
        .soft_bytes = soft_bytes >= NOTABLE_SHARE * heap_limit ? soft_bytes : 0,
        .finalizer_backlog = risk_has_finalizer_backlog(model) ? series_last(memory->finalizer_backlog).value : 0,
        .promoted_per_s = gc_history_promotes_early(model) ? memory->promoted_bytes_per_s : 0,
        .has_region_size_flag = state_traits(model)->has_region_size_flag,
        .ages = memory->ages,
        .is_walk_partial = memory->walk && memory->walk->is_partial,
        .dead_direct_bytes = dead_direct_bytes(model),
        .frees_dead_buffers = area_history_hold_garbage(model, OOMEN__AREA__AREA_DIRECT),
    };
}

void facts_gather(const struct model *model, struct diagnosis *diagnosis)
{
    const Oomen__Checkpoint *memory = model->memory;
    const double at_s = diagnosis->episode ? state_seconds(diagnosis->episode->at_us) : state_now_s(model);
    const double age_s = at_s - state_seconds(memory->walk_at_us);
    diagnosis->forecast = time_left_of(model, diagnosis->limited_area);
    diagnosis->stated_limit = state_limit(model, diagnosis->limited_area);
    diagnosis->was_oom_killed = memory->end && memory->end->oom_killed;
    diagnosis->hit_other_code = hit_other_code(diagnosis);
    diagnosis->walk_age_s = age_s > LEAST_GROWTH_S / 2 ? age_s : 0;
    diagnosis->walk_lack = diagnosis->suspects.ranked[0].owner || (memory->walk && memory->walk->n_owners == 0)
                               ? WALK_LACK_NONE
                           : memory->walk            ? WALK_LACK_OUTDATED
                           : state_walks_heap(model) ? WALK_LACK_NOT_IN_TIME
                                                     : WALK_LACK_NOT_POSSIBLE;
    diagnosis->around = circumstances_of(model);
    if (diagnosis->suspects.count > 0) {
        diagnosis->around.promoted_per_s = 0; /* what is kept is promoted too, so that says nothing more */
    }
}
