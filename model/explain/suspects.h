/* Ranks what fills an area, by growth first and size second, and joins each site to its holder.
 *
 * Sites are the candidates where there are any. A holder stands as one when no single site accounts for it: on a JVM
 * with no sampler, after a late attach, or when many stacks feed one collection. The last resort is a census. */
#ifndef OOMEN_MODEL_EXPLAIN_SUSPECTS_H
#define OOMEN_MODEL_EXPLAIN_SUSPECTS_H

#include "model/explain/diagnosis.h"
#include "model/store/state.h"

/* A walk that is older than this no longer shows the heap as it is. */
enum { STALE_WALK_S = 1 };

/* `growth` is what they should explain, or NULL. */
void suspects_rank(const struct model *model, Oomen__Area area, const Oomen__Growth *growth, struct suspects *suspects);

/* Makes the failed request, or the overflowed stack's cycle, the only suspect. */
void suspects_name_request(const Oomen__Failure *failure, struct suspects *suspects);

#endif
