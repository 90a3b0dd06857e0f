/* The list of episodes. An episode is the failures of one area that came close together. */
#ifndef OOMEN_MODEL_STORE_EPISODES_H
#define OOMEN_MODEL_STORE_EPISODES_H

#include "model/store/state.h"

/* The area's latest episode, or NULL. */
const Oomen__Episode *episodes_latest(const struct model *model, Oomen__Area area);

/* Failures of the area so far. */
uint64_t episodes_count(const struct model *model, Oomen__Area area);

/* Forgets episodes until at most `most` remain: stack overflows first, then those after the run's first. */
void episodes_forget(Oomen__Checkpoint *memory, size_t most);

/* Thrashing is the one failure that the model finds itself. It is no part of the agent's count. */
static inline bool episodes_is_thrashing(const Oomen__Failure *failure)
{
    return failure->kind == OOMEN__FAILURE_KIND__FAILURE_THRASHING;
}

#endif
