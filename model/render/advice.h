/* What to do about a diagnosis. */
#ifndef OOMEN_MODEL_RENDER_ADVICE_H
#define OOMEN_MODEL_RENDER_ADVICE_H

#include "model/render/text.h"

void advice_add(struct text *text, const struct diagnosis *diagnosis);

/* For a warning that nothing can tell from a cache or a job: what would make it harmless. Adds nothing otherwise. */
void advice_add_harmless_if(struct text *text, const struct diagnosis *diagnosis);

/* How to make -Xmx and the process's limit go together. */
void advice_add_fitting(struct text *text, const struct circumstances *around);

#endif
