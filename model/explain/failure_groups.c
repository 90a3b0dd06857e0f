#include "model/explain/failure_groups.h"

#include "model/detect/attribution.h"
#include "model/detect/forecast.h"
#include "model/store/episodes.h"
#include "model/store/message.h"
#include "model/store/thresholds.h"

#include <string.h>

static double limit_at(const struct model *model, const Oomen__Failure *failure)
{
    return failure->has_limit ? (double)failure->limit : state_limit(model, failure->area);
}

/* Whatever asks for this much already holds a fair part of it: an array that is being resized, or work in flight. */
static bool continues_growth(const struct model *model, Oomen__Area area, double request)
{
    const Oomen__Growth *growth = state_growth(model, area);
    if (growth && growth->grown >= request / 4) {
        return true;
    }
    struct attribution attribution;
    attribution_of(model, area, NULL, &attribution);
    const struct share *first = attribution.shares;
    return first->owner && first->size >= request / 3 && request < state_limit(model, area) &&
           (first->owner->tenure == OOMEN__TENURE__TENURE_WORK ||
            (!attribution.is_by_size && (double)first->owner->array_bytes >= request / 3));
}

bool failure_is_oversized(const struct model *model, const Oomen__Failure *failure)
{
    const double request = state_known(failure->has_request_bytes, failure->request_bytes);
    const double limit = limit_at(model, failure);
    const double used = failure->has_used ? (double)failure->used : state_used(model, failure->area);
    if (episodes_is_thrashing(failure)) {
        return false;
    }
    if (failure->kind == OOMEN__FAILURE_KIND__FAILURE_ARRAY_LIMIT) {
        return !continues_growth(model, failure->area, fmax(request, INT32_MAX));
    }
    const bool takes_requests = failure->area == OOMEN__AREA__AREA_HEAP || failure->area == OOMEN__AREA__AREA_DIRECT;
    if (isnan(request) &&
        takes_requests) { /* Only a large request fails in an area that is half empty after its last collection. */
        return used < limit / 2 && !forecast_growth_to_blame(model, failure->area);
    }
    if (!takes_requests || !(request >= ORDINARY_REQUEST_SHARE * limit) ||
        continues_growth(model, failure->area, request)) {
        return false;
    }
    return !(used >= FULL_SHARE * limit) || request >= limit / 2;
}

bool failure_is_absurd(const struct model *model, const Oomen__Failure *failure)
{
    const bool is_over_limit =
        failure->kind == OOMEN__FAILURE_KIND__FAILURE_ARRAY_LIMIT ||
        (failure->has_request_bytes && (double)failure->request_bytes >= limit_at(model, failure));
    return is_over_limit && failure_is_oversized(model, failure);
}

bool failure_groups_has_recovered(const struct model *model, const Oomen__Episode *episode)
{
    const Oomen__Track *track = state_track(model, episode->failure->area);
    const double since_s = state_seconds(episode->last_at_us);
    return track && !episode->oversized && state_now_s(model) - since_s >= LEAST_GROWTH_S &&
           fmin(series_lowest_since(track->kept, since_s), series_lowest_since(track->occupied, since_s)) <
               series_highest(track->kept, state_seconds(episode->at_us), since_s + LEAST_GROWTH_S).value / 2;
}

static bool is_same_cycle(const Oomen__Failure *one, const Oomen__Failure *other)
{
    bool is_same = one->n_stack == other->n_stack;
    for (size_t i = 0; is_same && i < one->n_stack; i++) {
        is_same = strcmp(one->stack[i], other->stack[i]) == 0;
    }
    return is_same;
}

/* The latest episode that shares the failure's running count. */
static Oomen__Episode *find_forerunner(struct model *model, const Oomen__Failure *failure)
{
    for (size_t i = model->memory->n_episodes; i-- > 0;) {
        Oomen__Episode *episode = model->memory->episodes[i];
        if (episode->failure->area == failure->area &&
            (failure->area != OOMEN__AREA__AREA_STACK || is_same_cycle(episode->failure, failure))) {
            return episode;
        }
    }
    return NULL;
}

bool failure_groups_reconsider(const struct model *model, Oomen__Episode *episode)
{
    episode->oversized = episode->oversized && failure_is_oversized(model, episode->failure);
    return episode->growth || episode->oversized ||
           message_set(&episode->growth, forecast_growth_to_blame(model, episode->failure->area));
}

bool failure_groups_note(struct model *model, const Oomen__Failure *failure)
{
    if (failure->area == OOMEN__AREA__AREA_NONE ||
        ((unsigned)failure->area > OOMEN__AREA__AREA_NATIVE && failure->area != OOMEN__AREA__AREA_MAPPED)) {
        return false;
    }
    Oomen__Episode *forerunner = find_forerunner(model, failure);
    const uint64_t counted = forerunner ? forerunner->last_count : 0;
    const uint64_t added = failure->count > counted ? failure->count - counted : !failure->has_count;
    const bool oversized = failure_is_oversized(model, failure);
    /* Repeats are counted a little after they happen, by when the work that failed may have let go of its memory. */
    const bool is_only_count = failure->count > 1 && !failure->thread && failure->n_stack == 0;
    if (forerunner && (failure->area == OOMEN__AREA__AREA_STACK ||
                       ((oversized || !forerunner->oversized) && !episodes_is_thrashing(forerunner->failure) &&
                        (is_only_count || !failure_groups_has_recovered(model, forerunner)) &&
                        state_now_s(model) - state_seconds(forerunner->last_at_us) < EPISODE_GAP_S))) {
        forerunner->last_at_us = model->now_us;
        forerunner->count += added;
        forerunner->last_count += added;
        forerunner->failure->has_fatal = forerunner->failure->fatal = forerunner->failure->fatal || failure->fatal;
        return true;
    }
    Oomen__Failure first = *failure;
    Oomen__Episode episode = OOMEN__EPISODE__INIT;
    episode.at_us = episode.last_at_us = model->now_us;
    episode.failure = &first;
    episode.count = added > 0 ? added : 1;
    episode.last_count = counted + (episodes_is_thrashing(failure) ? 0 : episode.count);
    episode.oversized = oversized;
    episodes_forget(model->memory, MOST_EPISODES - 1);
    return message_append(&model->memory->episodes, &model->memory->n_episodes, &episode) != NULL;
}
