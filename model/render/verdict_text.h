/* Puts a whole diagnosis into words: a summary, advice, and the evidence and doubts behind them. */
#ifndef OOMEN_MODEL_RENDER_VERDICT_TEXT_H
#define OOMEN_MODEL_RENDER_VERDICT_TEXT_H

#include "model/explain/diagnosis.h"
#include "model/render/sentences.h"

/* A Verdict with room for its words. It borrows from what it was made of, and is not to be moved. */
struct worded_verdict {
    Oomen__Verdict verdict;
    Oomen__Suspect *suspects[MOST_SUSPECTS];
    char summary[3 * SENTENCE_BYTES];
    char advice[2 * SENTENCE_BYTES];
    char harmless_if[SENTENCE_BYTES];
    struct sentences evidence;
};

void verdict_text_of(const struct diagnosis *diagnosis, struct worded_verdict *worded);

/* The verdict again, opening with the JVM's death. */
void verdict_text_after_death(const struct death *death, const Oomen__Verdict *verdict, struct worded_verdict *worded);

#endif
