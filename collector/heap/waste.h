/* Memory that holds nothing: empty collections, the unused slots of oversized ones, and strings that have a twin. */
#ifndef OOMEN_COLLECTOR_HEAP_WASTE_H
#define OOMEN_COLLECTOR_HEAP_WASTE_H

#include "collector/heap/first_paths.h"

#include <jansson.h>

/* Bits for the arrays of strongly reachable strings whose text an earlier one has too, from the graph's hashes, which
 * it frees. NULL when out of memory. */
uint64_t *waste_find_duplicates(struct object_graph *graph, const uint64_t *is_strong);

/* Each kind's total and the fields with the most of it. is_duplicate may be NULL. NULL when out of memory. */
json_t *waste_value(const struct object_graph *graph, const struct first_paths *paths, const uint64_t *is_duplicate);

#endif
