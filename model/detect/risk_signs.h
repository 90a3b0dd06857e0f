/* Signs of trouble other than growth. Thrashing, and limits that do not fit the container, can raise a warning;
 * humongous waste, early promotion and a finalizer backlog a watch. All are told as evidence. */
#ifndef OOMEN_MODEL_DETECT_RISK_SIGNS_H
#define OOMEN_MODEL_DETECT_RISK_SIGNS_H

#include "model/store/state.h"

/* The alert that the area deserves even if it is not growing. */
Oomen__Level risk_level(const struct model *model, Oomen__Area area);

/* True when resident memory is close to the limit at which the process is killed. */
bool risk_is_near_kill(const struct model *model);

/* True when the process would be killed before the heap reached its own limit. */
bool risk_limits_overlap(const struct model *model);

/* The same, where the limit is one that somebody set, and no growth outside the heap has taken the room. */
bool risk_is_heap_set_too_large(const struct model *model);

/* True when the tails of humongous regions waste a notable share of the heap. */
bool risk_wastes_regions(const struct model *model);

/* True when many objects have been waiting for finalize(). */
bool risk_has_finalizer_backlog(const struct model *model);

#endif
