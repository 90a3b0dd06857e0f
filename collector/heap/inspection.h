/* Answers the questions about one heap, as the JSON that docs/inspect.md describes and that every view is drawn from.
 */
#ifndef OOMEN_COLLECTOR_HEAP_INSPECTION_H
#define OOMEN_COLLECTOR_HEAP_INSPECTION_H

#include "collector/heap/heap_input.h"

struct heap_questions {
    bool is_quick;        /* no dominators */
    const char *under;    /* a field, or NULL */
    const char *paths_to; /* a class, or NULL */
    bool wants_fields;    /* adds "fields" and "class_totals", the sums that a comparison needs */
};

/* Leaves the Walk in input->model. NULL after one line on stderr. */
json_t *inspection_value(struct heap_input *input, const struct heap_questions *questions);

#endif
