/* Gathers the facts that back a diagnosis or cast doubt on it. */
#ifndef OOMEN_MODEL_EXPLAIN_FACTS_H
#define OOMEN_MODEL_EXPLAIN_FACTS_H

#include "model/explain/diagnosis.h"
#include "model/store/state.h"

/* The diagnosis has its areas, stage, episode and suspects. */
void facts_gather(const struct model *model, struct diagnosis *diagnosis);

#endif
