/* The history of each area's largest owners and sites, so that one that grows can outrank a larger one that does not,
 * and one that has drained before is expected to again.
 *
 * Only the largest are followed. A newcomer takes the place of the smallest, and starts from that one's size: had it
 * been any larger, it would have been followed already. */
#ifndef OOMEN_MODEL_MEASURE_OWNER_HISTORY_H
#define OOMEN_MODEL_MEASURE_OWNER_HISTORY_H

#include "model/store/state.h"

/* Called after the totals are applied, and before the walk is stored. False when out of memory. */
bool owner_history_note_sites(struct model *model, const Oomen__SiteTotals *totals);
bool owner_history_note_walk(struct model *model, const Oomen__Walk *walk);

/* An owner's part of an area: bytes, direct bytes or classes. */
double owner_size(const Oomen__Owner *owner, Oomen__Area area);

/* Each is NULL if it is not followed. An owner's history is that of all paths to its field. */
const Oomen__History *owner_history_of(const struct model *model, const Oomen__Owner *owner, Oomen__Area area);
const Oomen__History *owner_history_of_site(const struct model *model, const struct model_site *site);
const Oomen__History *owner_history_of_walks(const struct model *model, Oomen__Area area);
const Oomen__History *owner_history_of_repeated_classes(const struct model *model);

#endif
