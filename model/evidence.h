/* The sentences that back a verdict or cast doubt on it. */
#ifndef OOMEN_MODEL_EVIDENCE_H
#define OOMEN_MODEL_EVIDENCE_H

#include "model/sentences.h"
#include "model/verdict.h"

/* Weightiest first, because the log has room for only a few. */
void evidence_tell(const struct model *model, const struct diagnosis *diagnosis, struct sentences *evidence);

#endif
