/* What an owner keeps, in words. */
#ifndef OOMEN_MODEL_RENDER_OWNER_TEXT_H
#define OOMEN_MODEL_RENDER_OWNER_TEXT_H

#include "model/render/text.h"

/* "61 MB in 214,000 entries", "21 class loaders with 11,277 classes, 68 MB", "800 threads, 14 MB". */
void owner_text_add_contents(struct text *text, Oomen__Area area, const Oomen__Suspect *suspect);

/* True when the owner is a pool of threads, and its entries are those threads. */
static inline bool owner_text_is_threads(const Oomen__Owner *owner)
{
    return owner->is_root && owner->root == OOMEN__ROOT_KIND__ROOT_THREAD && owner->entries > 1;
}

#endif
