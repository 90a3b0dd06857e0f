/* Fits the model's memory into a budget by giving up the least useful detail first (checkpoint_make), and checks a
 * memory that was read from a trace before the model relies on it. */
#ifndef OOMEN_MODEL_STORE_CHECKPOINT_H
#define OOMEN_MODEL_STORE_CHECKPOINT_H

#include "model/store/state.h"

/* True when lists are within their bounds and parallel columns agree. */
bool checkpoint_is_sound(const Oomen__Checkpoint *checkpoint);
bool checkpoint_walk_is_sound(const Oomen__Walk *walk);
bool checkpoint_regions_are_sound(const Oomen__Regions *regions);

/* An owned copy of the memory that takes at most budget_bytes when packed. NULL when out of memory. */
Oomen__Checkpoint *checkpoint_make(const struct model *model, size_t budget_bytes);

#endif
