/* A short list of sentences in the caller's memory, for a verdict's evidence. */
#ifndef OOMEN_MODEL_RENDER_SENTENCES_H
#define OOMEN_MODEL_RENDER_SENTENCES_H

#include "model/render/text.h"

enum { MOST_SENTENCES = 10, SENTENCE_BYTES = 400 };

/* Empty when zeroed. */
struct sentences {
    size_t count;
    char *lines[MOST_SENTENCES];
    char storage[MOST_SENTENCES][SENTENCE_BYTES];
    struct text current;
};

/* Starts a sentence. Once the list is full, what is added to it is dropped. */
static inline struct text *sentences_next(struct sentences *sentences)
{
    if (sentences->count == MOST_SENTENCES) {
        sentences->current = text_in(NULL, 0);
    } else {
        sentences->lines[sentences->count] = sentences->storage[sentences->count];
        sentences->current = text_in(sentences->lines[sentences->count++], SENTENCE_BYTES);
    }
    return &sentences->current;
}

#endif
