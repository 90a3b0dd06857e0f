/* Finds an area's growth, steady or in steps, without the part that its owners show will level off. */
#ifndef OOMEN_MODEL_DETECT_GROWTH_H
#define OOMEN_MODEL_DETECT_GROWTH_H

#include "model/detect/area_view.h"

enum finding growth_find(const struct model *model, const struct area_view *view, Oomen__Growth *growth);

#endif
