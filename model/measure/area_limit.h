/* What each area can really use, which is often less than its setting says. */
#ifndef OOMEN_MODEL_MEASURE_AREA_LIMIT_H
#define OOMEN_MODEL_MEASURE_AREA_LIMIT_H
#include "model/store/state.h"

/* NAN when nothing limits it. */
double area_limit_usable(const struct model *model, Oomen__Area area);

/* The same for the heap, were its collector able to use every byte. */
double area_limit_nominal_heap(const struct model *model);

/* The share of what the collector leaves that a walk found to be live; NAN unless it keeps gaps that were measured. */
double area_limit_heap_density(const struct model *model);

/* The resident bytes outside the heap; NAN when unknown. */
double area_limit_outside_heap_bytes(const Oomen__Snapshot *snapshot);

/* The process and the rest of its container together, and their limit as it was set. */
double area_limit_charged_bytes(const struct model *model);
double area_limit_of_charge(const struct model *model);

#endif
