/* Puts a diagnosis into words: a summary, advice, and the evidence and doubts behind them. */
#ifndef OOMEN_MODEL_RENDER_SUMMARY_H
#define OOMEN_MODEL_RENDER_SUMMARY_H

#include "model/explain/verdict.h"
#include "model/render/text.h"

/* Both return an owned message, or NULL when out of memory. */
Oomen__Verdict *wording_verdict(const struct model *model, const struct diagnosis *diagnosis);
Oomen__Verdict *wording_healthy(const struct model *model);

/* For a JVM that crashed or was killed with no sign that memory did it: opens the verdict, which it frees, with that.
 */
Oomen__Verdict *wording_after_death(const struct model *model, Oomen__Verdict *verdict);

#endif
