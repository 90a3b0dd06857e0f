/* A collector that takes the program's time and frees little: full collections, and stalls of a concurrent one. */
#ifndef OOMEN_MODEL_DETECT_THRASHING_H
#define OOMEN_MODEL_DETECT_THRASHING_H

#include "model/store/state.h"

/* True while collections of the whole heap keep coming and leave it full. That slows the program, and so its leak. */
bool thrashing_is_strained(const struct model *model);

bool thrashing_goes_on(const struct model *model);

/* True once it has gone on for so long that it is as good as a failure, until that failure is recorded. */
bool thrashing_has_failed(const struct model *model);

/* True from halfway between the warning and the failure. */
bool thrashing_is_failing(const struct model *model);

#endif
