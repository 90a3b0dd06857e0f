/* The sentence that a verdict opens with. */
#ifndef OOMEN_MODEL_RENDER_SUMMARY_H
#define OOMEN_MODEL_RENDER_SUMMARY_H

#include "model/explain/diagnosis.h"
#include "model/render/text.h"

/* The message of the one failure for which the JVM has none. */
#define SUMMARY_THRASHING "GC thrashing"

void summary_add(struct text *text, const struct diagnosis *diagnosis);
/* That -Xmx and the process's limit do not go together. */
void summary_add_misfit(struct text *text, const struct circumstances *around);

#endif
