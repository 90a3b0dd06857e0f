#include "model/explain/failure_groups.h"

#include "model/detect/forecast.h"
#include "model/explain/verdict.h"
#include "model/store/message.h"
#include "model/store/thresholds.h"

#include <string.h>

/* A request under this share of the limit is ordinary work: if it fails, something else has filled the area. */
static const double ORDINARY_REQUEST_SHARE = 0.125;

bool episodes_is_thrashing(const Oomen__Failure *failure)
{
    return failure->message && strcmp(failure->message, EPISODES_THRASHING) == 0;
}

bool model_is_oversized(const struct model *model, const Oomen__Failure *failure)
{
    if (episodes_is_thrashing(failure)) {
        return false;
    }
    if (failure->message && strstr(failure->message, "exceeds VM limit")) {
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
    const Oomen__Growth *growth = forecast_growth(model, failure->area);
    if (growth && growth->grown >= request / 2) {
        return false;
    }
    return !(used >= WARNING_SHARE * limit) || request >= limit / 2;
}

Oomen__Episode *episodes_latest(const struct model *model, Oomen__Area area)
{
    for (size_t i = model->memory->n_episodes; i-- > 0;) {
        if (model->memory->episodes[i]->failure->area == area) {
            return model->memory->episodes[i];
        }
    }
    return NULL;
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
static Oomen__Episode *find_forerunner(const struct model *model, const Oomen__Failure *failure)
{
    if (failure->area != OOMEN__AREA__AREA_STACK) {
        return episodes_latest(model, failure->area);
    }
    for (size_t i = 0; i < model->memory->n_episodes; i++) {
        Oomen__Episode *episode = model->memory->episodes[i];
        if (episode->failure->area == failure->area && is_same_cycle(episode->failure, failure)) {
            return episode;
        }
    }
    return NULL;
}

void episodes_forget(Oomen__Checkpoint *memory, size_t most)
{
    while (memory->n_episodes > most) {
        size_t victim = 0;
        while (victim < memory->n_episodes && memory->episodes[victim]->failure->area != OOMEN__AREA__AREA_STACK) {
            victim++;
        }
        if (victim == memory->n_episodes) {
            victim = memory->n_episodes > 2;
        }
        message_remove(memory->episodes, &memory->n_episodes, victim);
    }
}

static bool judge(const struct model *model, Oomen__Episode *episode)
{
    const Oomen__Growth *growth = forecast_growth_to_blame(model, episode->failure->area);
    if (!episode->growth && !episode->oversized && !message_set(&episode->growth, growth)) {
        return false;
    }
    Oomen__Verdict *verdict = verdict_of_episode(model, episode);
    if (verdict) {
        message_free(episode->verdict);
        episode->verdict = verdict;
    }
    return verdict != NULL;
}

bool episodes_note_failure(struct model *model, const Oomen__Failure *failure)
{
    if (failure->area == OOMEN__AREA__AREA_NONE || (unsigned)failure->area > OOMEN__AREA__AREA_NATIVE) {
        return false;
    }
    Oomen__Episode *forerunner = find_forerunner(model, failure);
    const uint64_t counted = forerunner ? forerunner->last_count : 0;
    const uint64_t added = failure->count > counted ? failure->count - counted : !failure->has_count;
    const bool oversized = model_is_oversized(model, failure);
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
    Oomen__Episode *kept = message_append(&model->memory->episodes, &model->memory->n_episodes, &episode);
    return kept && judge(model, kept);
}

bool episodes_review(struct model *model, bool settles)
{
    bool is_whole = true;
    for (size_t i = 0; i < model->memory->n_episodes; i++) {
        Oomen__Episode *episode = model->memory->episodes[i];
        if (!episode->settled) {
            is_whole &= judge(model, episode);
            episode->settled = settles;
        }
    }
    return is_whole;
}

uint64_t model_failure_count(const struct model *model, Oomen__Area area)
{
    uint64_t count = 0;
    for (size_t i = 0; i < model->memory->n_episodes; i++) {
        const Oomen__Episode *episode = model->memory->episodes[i];
        if (episode->failure->area == area) {
            count = episode->last_count + (area == OOMEN__AREA__AREA_STACK ? count : 0);
        }
    }
    return count;
}
