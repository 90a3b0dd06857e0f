/* What the kernel charges for, and no site explains: the rest of the container, and memory that malloc keeps. */
#ifndef OOMEN_MODEL_EXPLAIN_CHARGES_H
#define OOMEN_MODEL_EXPLAIN_CHARGES_H

#include "model/explain/diagnosis.h"
#include "model/store/state.h"

/* Their classes are "tmpfs" and "process", and their labels the mount and the program. */
void charges_rank_tenants(const struct model *model, const Oomen__Growth *growth, struct suspects *suspects);

/* Whether most of native memory, or of its growth, has been freed already. */
bool charges_are_kept_by_malloc(const struct model *model, const Oomen__Growth *growth);

#endif
