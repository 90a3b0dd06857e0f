/* The sentences that back a verdict or cast doubt on it. */
#ifndef OOMEN_MODEL_RENDER_EVIDENCE_H
#define OOMEN_MODEL_RENDER_EVIDENCE_H

#include "model/explain/diagnosis.h"
#include "model/render/sentences.h"

/* Weightiest first, because the log has room for only a few. */
void evidence_tell(const struct diagnosis *diagnosis, struct sentences *evidence);

#endif
