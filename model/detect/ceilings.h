/* Forecasts each owner of a growth by itself, and adds them up.
 *
 * An owner has a ceiling if it has a bound, if its entries expire, if the user has declared its size, or if it has been
 * as large before and drained. */
#ifndef OOMEN_MODEL_DETECT_CEILINGS_H
#define OOMEN_MODEL_DETECT_CEILINGS_H

#include "model/detect/area_view.h"
#include "model/detect/attribution.h"

/* What a share will need when its bound is reached; NAN if it has none that counts. */
double ceilings_bound_bytes(const struct share *share, const struct attribution *attribution);

/* Takes out of the growth what will level off in time, and notes the room that is spoken for. False if too little
 * growth is left to matter. */
bool ceilings_apply(const struct model *model, const struct area_view *view, const struct attribution *attribution,
                    Oomen__Growth *growth);

#endif
