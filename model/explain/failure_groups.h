/* Failures, grouped into episodes. An episode's verdict is worked out while its evidence comes in and is then frozen,
 * because the error's unwinding frees what caused it. */
#ifndef OOMEN_MODEL_EXPLAIN_FAILURE_GROUPS_H
#define OOMEN_MODEL_EXPLAIN_FAILURE_GROUPS_H

#include "model/store/state.h"

/* The message of the one failure that the model finds itself. It is no part of the agent's count. */
#define EPISODES_THRASHING "GC thrashing"

bool episodes_is_thrashing(const Oomen__Failure *failure);

/* False when the failure is malformed, or out of memory. */
bool episodes_note_failure(struct model *model, const Oomen__Failure *failure);

/* Judges the unsettled episodes again after a Walk or, for the last time, a Snapshot. False when out of memory. */
bool episodes_review(struct model *model, bool settles);

/* The area's latest episode, or NULL. */
Oomen__Episode *episodes_latest(const struct model *model, Oomen__Area area);

/* Forgets episodes until at most `most` remain: stack overflows first, then those after the run's first. */
void episodes_forget(Oomen__Checkpoint *memory, size_t most);

#endif
