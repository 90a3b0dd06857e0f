#include "model/explain/failure_groups.h"

#include "model/detect/forecast.h"
#include "model/store/episodes.h"
#include "model/store/message.h"
#include "model/store/thresholds.h"

#include <string.h>

/* A request under this share of the limit is ordinary work: if it fails, something else has filled the area. */
static const double ORDINARY_REQUEST_SHARE = 0.125;

bool failure_is_oversized(const struct model *model, const Oomen__Failure *failure)
{
    if (episodes_is_thrashing(failure)) {
        return false;
    }
    if (failure->kind == OOMEN__FAILURE_KIND__FAILURE_ARRAY_LIMIT) {
        return true;
    }
    const double request = state_known(failure->has_request_bytes, failure->request_bytes);
    const double limit = failure->has_limit ? (double)failure->limit : state_limit(model, failure->area);
    const double used = failure->has_used ? (double)failure->used : state_used(model, failure->area);
    if (isnan(request) && failure->area == OOMEN__AREA__AREA_HEAP) {
        /* Only a large request fails in a heap that is half empty after its last collection. */
        return used < limit / 2 && !forecast_growth_to_blame(model, failure->area);
    }
    const bool takes_requests = failure->area == OOMEN__AREA__AREA_HEAP || failure->area == OOMEN__AREA__AREA_DIRECT;
    if (!takes_requests || !(request >= ORDINARY_REQUEST_SHARE * limit)) {
        return false;
    }
    if (request >= limit) {
        return true;
    }
    /* A collection that grows steadily ends by asking for a larger array. */
    const Oomen__Growth *growth = state_growth(model, failure->area);
    if (growth && growth->grown >= request / 2) {
        return false;
    }
    return !(used >= WARNING_SHARE * limit) || request >= limit / 2;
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

bool failure_groups_trace_growth(const struct model *model, Oomen__Episode *episode)
{
    return episode->growth || episode->oversized ||
           message_set(&episode->growth, forecast_growth_to_blame(model, episode->failure->area));
}

bool failure_groups_note(struct model *model, const Oomen__Failure *failure)
{
    if (failure->area == OOMEN__AREA__AREA_NONE || (unsigned)failure->area > OOMEN__AREA__AREA_NATIVE) {
        return false;
    }
    Oomen__Episode *forerunner = find_forerunner(model, failure);
    const uint64_t counted = forerunner ? forerunner->last_count : 0;
    const uint64_t added = failure->count > counted ? failure->count - counted : !failure->has_count;
    const bool oversized = failure_is_oversized(model, failure);
    if (forerunner && (failure->area == OOMEN__AREA__AREA_STACK ||
                       ((oversized || !forerunner->oversized) && !episodes_is_thrashing(forerunner->failure) &&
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
