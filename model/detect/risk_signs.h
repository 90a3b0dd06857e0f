/* Signs of trouble other than growth. Thrashing, and limits that do not fit the container, can raise a warning;
 * humongous waste, early promotion and a finalizer backlog a watch. All are told as evidence. */
#ifndef OOMEN_MODEL_DETECT_RISK_SIGNS_H
#define OOMEN_MODEL_DETECT_RISK_SIGNS_H

#include "model/render/sentences.h"
#include "model/store/state.h"

/* Follows what early promotion costs. */
void precursors_note_gc(struct model *model, const Oomen__Gc *gc);

/* The alert that the area deserves even if it is not growing. */
Oomen__Level precursors_level(const struct model *model, Oomen__Area area);

/* True when resident memory is close to the limit at which the process is killed. */
bool precursors_is_near_kill(const struct model *model);

/* True when the process would be killed before the heap reached its own limit. */
bool precursors_limits_overlap(const struct model *model);

/* Adds a sentence for each sign that is present, weightiest first. */
void precursors_tell(const struct model *model, struct sentences *evidence);

#endif
