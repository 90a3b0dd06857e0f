/* Decides, for each area, whether it is growing, how long it has and which alert it deserves. model/store/thresholds.h
 * has the numbers, and docs/warnings.md the rules in prose. */
#ifndef OOMEN_MODEL_DETECT_FORECAST_H
#define OOMEN_MODEL_DETECT_FORECAST_H

#include "model/store/state.h"

/* Brings the tracks' growth and the outlooks up to date. False when out of memory. */
bool forecast_update(struct model *model);

/* The growth that accounts for the area running out now, else NULL. */
const Oomen__Growth *forecast_growth_to_blame(const struct model *model, Oomen__Area area);

/* The growth traced back to its onset, which may lie before the first measurement of kept memory. */
Oomen__Growth forecast_from_onset(const struct model *model, Oomen__Area area, const Oomen__Growth *growth);

/* The area that makes up most of a growth of native memory, which may be native memory itself. */
Oomen__Area forecast_native_culprit(const struct model *model, const Oomen__Growth *growth);

#endif
