/* Every distinct path that keeps the objects of a class: not only each one's first, but each reference to it, with the
 * first path to where that reference is. References from what those objects themselves retain are left out. */
#ifndef OOMEN_COLLECTOR_HEAP_PATHS_TO_H
#define OOMEN_COLLECTOR_HEAP_PATHS_TO_H

#include "collector/heap/analysis.h"

/* Its "objects" is 0 if there is no reachable object of such a class. NULL when out of memory. */
json_t *paths_to_value(const struct analysis *analysis, const char *class_name);

#endif
