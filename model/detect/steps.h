/* Finds a floor that rises in steps, however uneven, and never falls. The floor at any time is the lowest that the area
 * has been since. */
#ifndef OOMEN_MODEL_DETECT_STEPS_H
#define OOMEN_MODEL_DETECT_STEPS_H

#include "model/detect/area_view.h"

/* False unless it has risen by two steps or more, and the last has held for a while. */
bool steps_find(const struct area_view *view, Oomen__Growth *growth);

#endif
