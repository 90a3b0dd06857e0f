/* What changed between two heaps, by field and by class. A field is the same wherever in the tree it has moved to. */
#ifndef OOMEN_COLLECTOR_REPORT_HEAP_DIFF_H
#define OOMEN_COLLECTOR_REPORT_HEAP_DIFF_H

#include "collector/report/printer.h"

#include <jansson.h>

/* Both are from inspection_value, with their fields. NULL when out of memory. */
json_t *heap_diff_value(const json_t *before, const json_t *after);

bool heap_diff_text(const struct printer *printer, const json_t *diff);

#endif
