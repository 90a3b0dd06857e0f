/* Tells a leak from an overload, and so whether more memory would help.
 *
 * A leak is a floor that does not fall, whose owner outlives the work that fed it. An overload is held by work that is
 * still running, or by distinct things that are each needed once. What cannot be told is said to be unknown. */
#ifndef OOMEN_MODEL_EXPLAIN_PATTERN_H
#define OOMEN_MODEL_EXPLAIN_PATTERN_H

#include "model/explain/diagnosis.h"
#include "model/store/state.h"

/* The diagnosis has its areas, growth and suspects. Sets its reason, pattern and more_memory. */
void pattern_decide(const struct model *model, struct diagnosis *diagnosis);

/* What the reason would be if this owner, which may be NULL, had grown. */
enum reason pattern_reason_of_owner(const Oomen__Owner *owner);

#endif
