/* A suspect in one line of text, as the agent's log and the reports both show it. */
#ifndef OOMEN_MODEL_RENDER_LOG_LINES_H
#define OOMEN_MODEL_RENDER_LOG_LINES_H

#include "model/render/text.h"

/* "float[] from GridCatalog.gridFor:20", or its holder's root where there is no stack. */
void say_suspect_briefly(struct text *text, const Oomen__Suspect *suspect);

/* "60 MB (±3 MB) of float[]", "120 threads of Thread named pool-N-thread-N". */
void say_suspect_amount(struct text *text, const Oomen__Verdict *verdict, const Oomen__Suspect *suspect);

/* What a suspect's stack did, in this verdict: "allocated at", "started at" and so on. */
const char *say_stack_verb(const Oomen__Verdict *verdict);

void say_warning(struct text *line, const Oomen__Verdict *verdict);

/* The verdict is NULL if there was no memory for it. */
void say_verdict(struct text *lines, Oomen__Area area, const Oomen__Verdict *verdict);

#endif
