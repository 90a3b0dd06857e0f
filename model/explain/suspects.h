/* Describes the owners of a growth as suspects: each with its path, its main class and the line that makes its entries.
 * Where there is neither a walk nor a site, the last resort is a census. */
#ifndef OOMEN_MODEL_EXPLAIN_SUSPECTS_H
#define OOMEN_MODEL_EXPLAIN_SUSPECTS_H

#include "model/explain/diagnosis.h"
#include "model/store/state.h"

/* `growth` is what they should explain, or NULL. */
void suspects_rank(const struct model *model, Oomen__Area area, const Oomen__Growth *growth, struct suspects *suspects);

/* Makes the failed request, or the overflowed stack's cycle, the only suspect. */
void suspects_name_request(const Oomen__Failure *failure, struct suspects *suspects);

#endif
