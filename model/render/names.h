/* Stacks and paths from a root, shortened for one line of text. */
#ifndef OOMEN_MODEL_RENDER_NAMES_H
#define OOMEN_MODEL_RENDER_NAMES_H

#include "model/render/text.h"

/* A class without its package. Borrowed from `name`. */
const char *names_short_class(const char *name);

/* "Cart.add:20 < Shop.main:7": the leaf, then the application's first frames, `most` in all. */
void names_add_stack(struct text *text, char *const *frames, size_t count, size_t most);

/* "static Tiles.BY_LAYER > HashMap > Tile.cells": packages are dropped, and the fields inside a collection fold into
 * its name. The step with the index `marked`, if there is one, is put in [brackets]. */
void names_add_path(struct text *text, char *const *steps, size_t count, size_t marked);

/* One step without its package: "ManagerBase.sessions". */
struct safe_name names_short_field(const char *field);

/* The index of a suspect's owner in its path; the path's length if it has none. */
size_t names_owner_step(const Oomen__Suspect *suspect);

/* For a suspect of the container, which otherwise is its other processes. */
bool names_is_tmpfs(const Oomen__Suspect *suspect);

#endif
