/* An area's level, its limit, and how long its growth leaves it. */
#ifndef OOMEN_MODEL_DETECT_TIME_LEFT_H
#define OOMEN_MODEL_DETECT_TIME_LEFT_H

#include "model/store/state.h"

struct model_forecast time_left_of(const struct model *model, Oomen__Area area);

#endif
