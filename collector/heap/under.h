/* What is under one field: the objects that have it, one by one, and the classes of all that it retains. */
#ifndef OOMEN_COLLECTOR_HEAP_UNDER_H
#define OOMEN_COLLECTOR_HEAP_UNDER_H

#include "collector/heap/analysis.h"

/* Its "instances" is empty if no reachable object is held in such a field. NULL when out of memory. */
json_t *under_value(const struct analysis *analysis, const char *field);

#endif
