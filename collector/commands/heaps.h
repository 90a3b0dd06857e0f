/* What `inspect`, `report` and `diff` do when they are given a running JVM's heap, a dump or a saved graph. */
#ifndef OOMEN_COLLECTOR_COMMANDS_HEAPS_H
#define OOMEN_COLLECTOR_COMMANDS_HEAPS_H

#include "collector/heap/inspection.h"

struct heap_order {
    struct heap_request request;
    struct heap_questions questions;
    bool as_json;
    const char *html_path; /* or NULL */
    const char *save_path; /* or NULL */
};

/* Both return the exit status. */
int heaps_inspect(const char *operand, const struct heap_order *order);
int heaps_diff(const char *before, const char *after, bool as_json);

#endif
