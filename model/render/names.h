/* Stacks and paths from a root, shortened for one line of text. */
#ifndef OOMEN_MODEL_RENDER_NAMES_H
#define OOMEN_MODEL_RENDER_NAMES_H

#include "model/render/text.h"

/* The index of the first frame or step that is the application's, else of the first in a well-known library. `count`
 * when all are the JDK's, native functions or links that are no fields. */
size_t names_first_own(char *const *names, size_t count);

/* True when the holder's second path is worth telling: it starts at another root. */
bool names_is_other_root(const Oomen__Holder *holder);

/* True for a step inside one of the JDK's collections. */
bool names_is_collection_field(const char *step);

/* A class without its package. Borrowed from `name`. */
const char *names_short_class(const char *name);

/* "Cart.add:20 < Shop.main:7": the leaf, then the application's first frames, `most` in all. */
void names_add_stack(struct text *text, char *const *frames, size_t count, size_t most);

/* "static GridCatalog.BY_LAYER > HashMap > LookupGrid.cells": packages are dropped, and the fields inside a collection
 * fold into its name. With marks_own, the application's first field is put in [brackets]. */
void names_add_path(struct text *text, char *const *steps, size_t count, bool marks_own);

#endif
