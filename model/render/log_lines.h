/* A suspect in one line of text, as the agent's log and the reports both show it. */
#ifndef OOMEN_MODEL_RENDER_LOG_LINES_H
#define OOMEN_MODEL_RENDER_LOG_LINES_H

#include "model/explain/diagnosis.h"
#include "model/render/text.h"

/* "Shop.CARTS keeps 61 MB in 214,000 entries", or without an owner "60 MB (±3 MB) of float[]" or "120 threads named
 * pool-N-thread-N". */
void say_suspect_amount(struct text *text, const Oomen__Verdict *verdict, const Oomen__Suspect *suspect);

/* What a suspect's stack did, in this verdict: "allocated at", "started at" and so on. */
const char *say_stack_verb(const Oomen__Verdict *verdict);

void say_warning(struct text *line, const Oomen__Verdict *verdict);

/* The verdict is NULL if there was no memory for it. */
void say_verdict(struct text *lines, Oomen__Area area, const Oomen__Verdict *verdict);

void say_misfit(struct text *line, const struct circumstances *around);
void say_cleared(struct text *line, Oomen__Area area, const struct model_forecast *forecast, bool has_fallen);

#endif
