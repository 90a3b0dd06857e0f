/* A collector that takes the program's time and frees little: full collections, and stalls of a concurrent one. */
#ifndef OOMEN_MODEL_DETECT_THRASHING_H
#define OOMEN_MODEL_DETECT_THRASHING_H

#include "model/render/sentences.h"
#include "model/store/state.h"

/* Counts the pause, and follows runs of futile collections. */
void thrashing_note_gc(struct model *model, const Oomen__Gc *gc);

/* True for a full collection that the program did not ask for. */
bool thrashing_was_forced(const Oomen__Gc *gc);

/* True while collections of the whole heap keep coming and leave it full. That slows the program, and so its leak. */
bool thrashing_is_strained(const struct model *model);

bool thrashing_goes_on(const struct model *model);

/* Adds a sentence for thrashing and one for stalls, where there are any. */
void thrashing_tell(const struct model *model, struct sentences *evidence);

#endif
