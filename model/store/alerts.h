/* The alerts as they were raised. The model proposes a change of level; only an Alert record makes it. */
#ifndef OOMEN_MODEL_STORE_ALERTS_H
#define OOMEN_MODEL_STORE_ALERTS_H

#include "model/store/state.h"

/* False when the alert is malformed, or out of memory. */
bool alerts_note(struct model *model, const Oomen__Alert *alert);

/* The area's open alert, or NULL, and its level. */
const Oomen__Alert *alerts_open(const struct model *model, Oomen__Area area);
Oomen__Level alerts_level(const struct model *model, Oomen__Area area);

/* Forgets cleared alerts, watches before warnings and oldest first, until at most `most` remain. */
void alerts_forget(Oomen__Checkpoint *memory, size_t most);

/* The area's latest warning, open or not, or NULL. */
const Oomen__AlertSpan *alerts_latest_warning(const struct model *model, Oomen__Area area);

#endif
