/* When the agent should walk the heap, attribute an area, or take snapshots faster. None of this decides an alert. */
#ifndef OOMEN_MODEL_DETECT_WALK_SCHEDULE_H
#define OOMEN_MODEL_DETECT_WALK_SCHEDULE_H

#include "model/detect/area_view.h"

bool pacing_walks_are_cheap(const struct model *model);

/* `growth` is what this update found, if anything. */
enum model_walk_need pacing_walk_need(const struct model *model, const struct subject *subject, enum finding finding,
                                      const Oomen__Growth *growth);

#endif
