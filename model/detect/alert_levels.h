/* Proposes the changes of alert level that the outlooks call for. */
#ifndef OOMEN_MODEL_DETECT_ALERT_LEVELS_H
#define OOMEN_MODEL_DETECT_ALERT_LEVELS_H

#include "model/store/state.h"

/* False when every alert is as it should be. */
bool alert_levels_next(const struct model *model, Oomen__Alert *alert);

#endif
