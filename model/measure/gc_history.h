/* Counts collections, and follows runs of futile ones and what early promotion costs. */
#ifndef OOMEN_MODEL_MEASURE_GC_HISTORY_H
#define OOMEN_MODEL_MEASURE_GC_HISTORY_H

#include "model/store/state.h"

void gc_history_note(struct model *model, const Oomen__Gc *gc);

/* What futile collections have taken by that time, less a share of the time that the program ran. */
double gc_history_debt_s(const Oomen__GcTotals *totals, double at_s);

bool gc_history_promotes_early(const struct model *model);

#endif
