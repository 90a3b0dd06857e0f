#include "model/explain/ending.h"

#include "model/detect/risk_signs.h"
#include "model/detect/time_left.h"
#include "model/measure/area_limit.h"
#include "model/store/episodes.h"
#include "model/store/thresholds.h"

#include <signal.h>

/* A run that ends within this time of a failure was ended by it: shutdown hooks and heap dumps take a while. */
static const double DYING_S = 30;

/* A failure that comes within this time of another one is its consequence, as is a kill or a crash. */
static const double CONSEQUENCE_S = 2;

/* The longest that a process may have run on after its last snapshot. */
static const double UNSEEN_S = 1;

static bool is_crash_signal(int32_t number)
{
    return number == SIGABRT || number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE;
}

enum model_ending ending_of(const struct model *model, bool is_live)
{
    const Oomen__End *end = model->memory->end;
    if (!end) {
        return is_live ? MODEL_RUNNING : MODEL_KILLED;
    }
    if (end->crashed || (end->has_signal && is_crash_signal(end->signal))) {
        return MODEL_CRASHED;
    }
    return end->exited || (end->has_exit_status && !end->has_signal) ? MODEL_EXITED : MODEL_KILLED;
}

/* A kill falls between two snapshots, so the last may show room that a known growth was about to take. A young
 * collection takes it at a stroke, as it copies the survivors to pages that the heap has not touched before. */
static bool was_about_to_fill(const struct model *model)
{
    const double room = area_limit_of_charge(model) - area_limit_charged_bytes(model);
    const double survivors = model->memory->gc->survival * state_used(model, OOMEN__AREA__AREA_EDEN) +
                             fmax(state_used(model, OOMEN__AREA__AREA_SURVIVOR), 0);
    const bool is_full = area_limit_charged_bytes(model) >= FULL_SHARE * area_limit_of_charge(model);
    return is_full && ((risk_limits_overlap(model) && survivors >= room) ||
                       time_left_of(model, OOMEN__AREA__AREA_NATIVE).seconds_left <= UNSEEN_S ||
                       time_left_of(model, OOMEN__AREA__AREA_CONTAINER).seconds_left <= UNSEEN_S);
}

bool ending_was_memory_kill(const struct model *model, enum model_ending ending)
{
    const Oomen__End *end = model->memory->end;
    return ending == MODEL_KILLED && (risk_is_near_kill(model) || was_about_to_fill(model) || (end && end->oom_killed));
}

bool ending_left_heap_full(const struct model *model, enum model_ending ending)
{
    const Oomen__End *end = model->memory->end;
    const Oomen__Snapshot *snapshot = model->memory->snapshot;
    const bool has_hooks = snapshot && snapshot->has_old_collections;
    const bool was_sudden =
        ending == MODEL_KILLED || (ending == MODEL_EXITED && (end->skipped_shutdown || end->exit_status != 0));
    const struct model_forecast heap = time_left_of(model, OOMEN__AREA__AREA_HEAP);
    return !has_hooks && was_sudden && heap.level == OOMEN__LEVEL__LEVEL_WARNING &&
           (heap.kept >= NEARLY_FULL_SHARE * heap.limit || heap.seconds_left <= CONSEQUENCE_S);
}

/* A stack overflow ends one thread at most, and a full code cache ends none. */
static bool can_kill(const Oomen__Episode *episode)
{
    return episode->failure->area != OOMEN__AREA__AREA_STACK && episode->failure->area != OOMEN__AREA__AREA_CODE_CACHE;
}

static bool led_to(const Oomen__Episode *earlier, const Oomen__Episode *later)
{
    return can_kill(earlier) && !earlier->oversized && !episodes_is_thrashing(earlier->failure) &&
           earlier->failure->area != later->failure->area && earlier->at_us < later->at_us &&
           state_seconds(later->at_us) - state_seconds(earlier->last_at_us) <= CONSEQUENCE_S;
}

const Oomen__Episode *ending_fatal_episode(const struct model *model, enum model_ending ending)
{
    const Oomen__Checkpoint *memory = model->memory;
    const bool has_own_cause = ending == MODEL_CRASHED || ending_was_memory_kill(model, ending);
    const Oomen__Episode *last = NULL;
    for (size_t i = 0; i < memory->n_episodes; i++) {
        const Oomen__Episode *episode = memory->episodes[i];
        if (episode->failure->fatal) {
            return episode;
        }
        const double age_s = state_now_s(model) - state_seconds(episode->last_at_us);
        if (ending != MODEL_RUNNING && can_kill(episode) && age_s <= (has_own_cause ? CONSEQUENCE_S : DYING_S) &&
            (!last || episode->last_at_us >= last->last_at_us)) {
            last = episode;
        }
    }
    for (size_t i = memory->n_episodes; last && i-- > 0;) {
        last = led_to(memory->episodes[i], last) ? memory->episodes[i] : last;
    }
    return last;
}

enum model_cause ending_cause(const struct model *model, bool is_live)
{
    const enum model_ending ending = ending_of(model, is_live);
    if (ending_fatal_episode(model, ending) || ending_was_memory_kill(model, ending) ||
        ending_left_heap_full(model, ending)) {
        return MODEL_CAUSE_MEMORY;
    }
    if (ending == MODEL_CRASHED) {
        return model->memory->end->crashed ? MODEL_CAUSE_OTHER : MODEL_CAUSE_UNKNOWN;
    }
    return ending == MODEL_KILLED ? MODEL_CAUSE_UNKNOWN : MODEL_CAUSE_NONE;
}
