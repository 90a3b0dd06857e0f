/* Stacks and paths from a root, shortened for one line of text. */
#ifndef OOMEN_MODEL_RENDER_NAMES_H
#define OOMEN_MODEL_RENDER_NAMES_H

#include "model/render/text.h"

/* A class without its package. Borrowed from `name`. */
const char *names_short_class(const char *name);

/* "Cart.add:20 < Shop.main:7": the leaf, then the application's first frames, `most` in all. */
void names_add_stack(struct text *text, char *const *frames, size_t count, size_t most);

/* "static GridCatalog.BY_LAYER > HashMap > LookupGrid.cells": packages are dropped, and the fields inside a collection
 * fold into its name. With marks_own, the application's first field is put in [brackets]. */
void names_add_path(struct text *text, char *const *steps, size_t count, bool marks_own);

#endif
