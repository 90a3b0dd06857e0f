/* Groups failures into episodes, and tells a request that was too large from an area that was full. */
#ifndef OOMEN_MODEL_EXPLAIN_FAILURE_GROUPS_H
#define OOMEN_MODEL_EXPLAIN_FAILURE_GROUPS_H

#include "model/store/state.h"

/* False when the failure is malformed, or out of memory. A new episode has no verdict yet. */
bool failure_groups_note(struct model *model, const Oomen__Failure *failure);

/* Brings an unsettled episode up to date with the evidence: its growth, and whether its request was to blame. False
 * when out of memory. */
bool failure_groups_reconsider(const struct model *model, Oomen__Episode *episode);

bool failure_groups_has_recovered(const struct model *model, const Oomen__Episode *episode);

bool failure_is_oversized(const struct model *model, const Oomen__Failure *failure);

/* True for an oversized request that would not have fitted into the empty area. */
bool failure_is_absurd(const struct model *model, const Oomen__Failure *failure);

#endif
