#include "model/explain/pattern.h"

#include "model/detect/attribution.h"
#include "model/detect/risk_signs.h"
#include "model/detect/thrashing.h"
#include "model/explain/charges.h"
#include "model/measure/area_history.h"
#include "model/measure/area_limit.h"
#include "model/measure/owner_history.h"
#include "model/store/thresholds.h"
#include "proto/native_kinds.h"

static const struct {
    Oomen__Pattern pattern;
    Oomen__MoreMemory more_memory;
} OUTCOMES[] = {
    [REASON_OUTLIVES_WORK] = {OOMEN__PATTERN__PATTERN_LEAK, OOMEN__MORE_MEMORY__MORE_MEMORY_BUYS_TIME},
    [REASON_LOADERS_PINNED] = {OOMEN__PATTERN__PATTERN_LEAK, OOMEN__MORE_MEMORY__MORE_MEMORY_BUYS_TIME},
    [REASON_HELD_BY_THREAD] = {OOMEN__PATTERN__PATTERN_LEAK, OOMEN__MORE_MEMORY__MORE_MEMORY_UNKNOWN},
    [REASON_OWNER_UNKNOWN] = {OOMEN__PATTERN__PATTERN_LEAK, OOMEN__MORE_MEMORY__MORE_MEMORY_UNKNOWN},
    [REASON_RUNNING_WORK] = {OOMEN__PATTERN__PATTERN_OVERLOAD, OOMEN__MORE_MEMORY__MORE_MEMORY_HELPS},
    [REASON_DISTINCT_CLASSES] = {OOMEN__PATTERN__PATTERN_OVERLOAD, OOMEN__MORE_MEMORY__MORE_MEMORY_HELPS},
    [REASON_BOUND_TOO_LARGE] = {OOMEN__PATTERN__PATTERN_OVERLOAD, OOMEN__MORE_MEMORY__MORE_MEMORY_HELPS},
    [REASON_LEVEL] = {OOMEN__PATTERN__PATTERN_OVERLOAD, OOMEN__MORE_MEMORY__MORE_MEMORY_HELPS},
    [REASON_HEAP_CANNOT_FIT] = {OOMEN__PATTERN__PATTERN_OVERLOAD, OOMEN__MORE_MEMORY__MORE_MEMORY_HELPS},
    [REASON_KEPT_BY_MALLOC] = {OOMEN__PATTERN__PATTERN_FRAGMENTATION, OOMEN__MORE_MEMORY__MORE_MEMORY_UNKNOWN},
    [REASON_SUDDEN_AND_KEPT] = {OOMEN__PATTERN__PATTERN_LEAK, OOMEN__MORE_MEMORY__MORE_MEMORY_UNKNOWN},
    [REASON_AS_BEFORE] = {OOMEN__PATTERN__PATTERN_OVERLOAD, OOMEN__MORE_MEMORY__MORE_MEMORY_UNKNOWN},
    [REASON_TOO_SUDDEN] = {OOMEN__PATTERN__PATTERN_OVERLOAD, OOMEN__MORE_MEMORY__MORE_MEMORY_UNKNOWN},
};

/* With no growth: the area either stood about as high for a while, or filled too fast to be followed. */
static enum reason reason_without_growth(const struct model *model, const struct diagnosis *diagnosis)
{
    const Oomen__Track *track = state_track(model, diagnosis->limited_area);
    const Oomen__Series *levels = track ? area_history_level_series(model, track) : NULL;
    const struct baseline lower = baseline_before_last_rise(levels);
    const double last_s = series_last(levels).at_s;
    const double level_since_s = lower.from_s < last_s                ? lower.from_s
                                 : levels && series_count(levels) > 0 ? series_point(levels, 0).at_s
                                                                      : last_s;
    /* A full heap stands level whatever has filled it. */
    const double until_s =
        thrashing_goes_on(model) ? fmin(last_s, state_seconds(model->memory->gc->futile_since_us)) : last_s;
    const bool has_risen = diagnosis->suspects.count > 0 && !diagnosis->suspects.is_by_size;
    return until_s - level_since_s >= 2 * LEAST_GROWTH_S && !has_risen ? REASON_LEVEL : REASON_TOO_SUDDEN;
}

/* A program's own classes each have a name of their own. Reloaded and generated ones repeat theirs. NAN if unknown. */
static double share_of_repeated_classes(const struct model *model, const Oomen__Growth *growth)
{
    const Oomen__History *repeated = owner_history_of_repeated_classes(model);
    const Oomen__History *all = owner_history_of_walks(model, OOMEN__AREA__AREA_METASPACE);
    if (!repeated || !all) {
        return NAN;
    }
    const struct baseline baseline = growth ? baseline_of(growth) : baseline_before_last_rise(all->size);
    const double risen = rise_of(all->size, baseline).amount;
    return risen >= WARNING_GROWTH_SHARE * series_last(all->size).value
               ? rise_of(repeated->size, baseline).amount / risen
               : series_last(repeated->size).value / series_last(all->size).value;
}

static enum reason reason_for_classes(const struct model *model, const struct diagnosis *diagnosis,
                                      const Oomen__Owner *owner)
{
    const double repeated = share_of_repeated_classes(model, diagnosis->growth);
    /* Generated names need not differ only in digits, but then each class tends to have a loader to itself. */
    const bool has_loader_each =
        owner && owner->loaders > MANY_LOADERS && diagnosis->growth && !diagnosis->suspects.is_by_size;
    if (repeated >= 0.5 || has_loader_each) {
        return owner && owner->loaders > 2 ? REASON_LOADERS_PINNED : REASON_OUTLIVES_WORK;
    }
    if (!isnan(repeated)) {
        return REASON_DISTINCT_CLASSES;
    }
    return diagnosis->growth ? REASON_OWNER_UNKNOWN : reason_without_growth(model, diagnosis);
}

enum reason pattern_reason_of_owner(const Oomen__Owner *owner)
{
    if (!owner) {
        return REASON_OWNER_UNKNOWN;
    }
    if (owner->tenure != OOMEN__TENURE__TENURE_LASTING) {
        return owner->tenure == OOMEN__TENURE__TENURE_WORK ? REASON_RUNNING_WORK : REASON_HELD_BY_THREAD;
    }
    return owner->loaders > 2 && 4 * owner->loaders >= owner->entries ? REASON_LOADERS_PINNED : REASON_OUTLIVES_WORK;
}

static enum reason reason_for_objects(const struct model *model, const struct diagnosis *diagnosis,
                                      const Oomen__Owner *owner)
{
    const struct suspects *suspects = &diagnosis->suspects;
    if (!owner) {
        const bool is_of_objects = diagnosis->area == OOMEN__AREA__AREA_HEAP && !suspects->is_too_spread;
        return !diagnosis->growth                      ? reason_without_growth(model, diagnosis)
               : is_of_objects || suspects->count == 0 ? REASON_OWNER_UNKNOWN
                                                       : REASON_OUTLIVES_WORK;
    }
    if (suspects->bound_bytes <= NOMINAL_BOUND_LIMITS * state_limit(model, diagnosis->area) &&
        owner->bound > owner->entries) {
        return REASON_BOUND_TOO_LARGE;
    }
    /* An owner that was emptied because it had failed is no such case. */
    if (suspects->is_as_before && owner->tenure != OOMEN__TENURE__TENURE_WORK &&
        model->memory->n_episodes <= (diagnosis->episode != NULL)) {
        return REASON_AS_BEFORE;
    }
    if (!diagnosis->growth && owner->tenure == OOMEN__TENURE__TENURE_LASTING && !suspects->is_by_size &&
        (owner->entries > 0 || 2 * owner->array_bytes > owner->bytes) && owner->root != OOMEN__ROOT_KIND__ROOT_THREAD) {
        return REASON_SUDDEN_AND_KEPT;
    }
    const bool is_told = diagnosis->growth || owner->tenure == OOMEN__TENURE__TENURE_WORK;
    return is_told ? pattern_reason_of_owner(owner) : reason_without_growth(model, diagnosis);
}

/* What the JVM takes for its own work may well level off, and no line of the program can free it. */
static enum reason reason_for_native(const struct model *model, const struct diagnosis *diagnosis)
{
    if (charges_are_kept_by_malloc(model, diagnosis->growth)) {
        return REASON_KEPT_BY_MALLOC;
    }
    const enum reason reason = reason_for_objects(model, diagnosis, NULL);
    const enum native_kind kind = native_kind_of(diagnosis->suspects.ranked[0].class_name);
    const bool is_jvms_work = kind == NATIVE_JVM_COMPILER || kind == NATIVE_JVM_COLLECTOR || kind == NATIVE_JVM_OTHER;
    return is_jvms_work && reason == REASON_OUTLIVES_WORK ? REASON_OWNER_UNKNOWN : reason;
}

/* The heap has not failed, and what it was last seen to keep would fit: it is the room for garbage that does not. */
static bool is_heap_too_large(const struct model *model, const struct diagnosis *diagnosis)
{
    const Oomen__Area heap = OOMEN__AREA__AREA_HEAP;
    const Oomen__Track *track = state_track(model, heap);
    const bool has_failed = diagnosis->stage >= STAGE_FAILED && !diagnosis->is_of_process;
    /* While most of what is allocated survives, an old measure of what is kept says little. */
    const bool may_be_live = model->memory->gc->survival >= 0.5 &&
                             !(track && state_now_s(model) - series_last(track->kept).at_s <= LEAST_GROWTH_S);
    return !has_failed && !may_be_live && !diagnosis->growth && !thrashing_goes_on(model) &&
           risk_limits_overlap(model) &&
           !(track && series_last(track->kept).value >= FULL_SHARE * area_limit_usable(model, heap));
}

static enum reason reason_of(const struct model *model, const struct diagnosis *diagnosis)
{
    const Oomen__Owner *owner = diagnosis->suspects.count > 0 ? diagnosis->suspects.ranked[0].owner : NULL;
    switch (attribution_area(diagnosis->area)) {
    case OOMEN__AREA__AREA_METASPACE:
        return reason_for_classes(model, diagnosis, owner);
    case OOMEN__AREA__AREA_CODE_CACHE:
        /* Its suspects are families of classes, so a program's own code is spread thinly over many. */
        return !(diagnosis->suspects.explained < ACCUSING_SHARE) && diagnosis->growth ? REASON_OUTLIVES_WORK
                                                                                      : REASON_DISTINCT_CLASSES;
    case OOMEN__AREA__AREA_NATIVE:
        return reason_for_native(model, diagnosis);
    case OOMEN__AREA__AREA_HEAP:
        return is_heap_too_large(model, diagnosis) ? REASON_HEAP_CANNOT_FIT
                                                   : reason_for_objects(model, diagnosis, owner);
    default:
        return reason_for_objects(model, diagnosis, owner);
    }
}

void pattern_decide(const struct model *model, struct diagnosis *diagnosis)
{
    diagnosis->reason = reason_of(model, diagnosis);
    diagnosis->pattern = OUTCOMES[diagnosis->reason].pattern;
    diagnosis->more_memory = OUTCOMES[diagnosis->reason].more_memory;
    if (diagnosis->reason == REASON_KEPT_BY_MALLOC || diagnosis->reason == REASON_HEAP_CANNOT_FIT) {
        diagnosis->suspects = (struct suspects){.explained = NAN, .bound_bytes = NAN};
    }
    /* One call that has grown all along may be a job that would finish, or a loop that never will. */
    const bool may_never_end = diagnosis->reason == REASON_RUNNING_WORK && diagnosis->growth &&
                               diagnosis->suspects.ranked[0].owner->instances <= 1;
    if (may_never_end || diagnosis->stage == STAGE_WATCH) {
        diagnosis->more_memory = OOMEN__MORE_MEMORY__MORE_MEMORY_UNKNOWN;
    }
    if (diagnosis->stage == STAGE_WATCH) {
        diagnosis->pattern = OOMEN__PATTERN__PATTERN_GROWTH;
    }
}
