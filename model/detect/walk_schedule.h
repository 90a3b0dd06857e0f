/* When the agent should walk the heap. None of this decides an alert. */
#ifndef OOMEN_MODEL_DETECT_WALK_SCHEDULE_H
#define OOMEN_MODEL_DETECT_WALK_SCHEDULE_H

#include "model/detect/area_view.h"

/* `growth` is what this update found, if anything. */
enum model_walk_need walk_schedule_for_area(const struct model *model, const struct area_view *view,
                                            enum finding finding, const Oomen__Growth *growth);

/* The most pressing need of any area. */
enum model_walk_need walk_schedule_need(const struct model *model);

#endif
