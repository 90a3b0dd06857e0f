/* Decides what kind of trouble an area is in, and which trouble a report leads with. model/render/ words it. */
#ifndef OOMEN_MODEL_EXPLAIN_VERDICT_H
#define OOMEN_MODEL_EXPLAIN_VERDICT_H

#include "model/explain/diagnosis.h"
#include "model/store/state.h"

void verdict_of_episode(const struct model *model, const Oomen__Episode *episode, struct diagnosis *diagnosis);
void verdict_of_alert(const struct model *model, Oomen__Area area, struct diagnosis *diagnosis);

void verdict_of_inspection(const struct model *model, struct diagnosis *diagnosis);

/* Returns the episode that a report leads with. If that is none, returns NULL and fills in the diagnosis. */
const Oomen__Episode *verdict_of_run(const struct model *model, bool is_live, struct diagnosis *diagnosis);

#endif
