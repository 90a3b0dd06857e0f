/* When the agent should attribute an area, or take snapshots faster. model/model.h describes each question. */
#ifndef OOMEN_MODEL_DETECT_PACE_H
#define OOMEN_MODEL_DETECT_PACE_H

#include "model/store/state.h"

bool pace_wants_attribution(const struct model *model, Oomen__Area area);
bool pace_is_near_limit(const struct model *model);
bool pace_is_rising_fast(const struct model *model);

bool pace_heap_is_calm(const struct model *model);

#endif
