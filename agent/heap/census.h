/* Counts classes without a walk: the heap's from slices of it, and the code cache's from its blobs.
 *
 * It runs in the helper process beside the application, so it adds nothing to any pause. It takes a few milliseconds,
 * whatever the heap's size. */
#ifndef OOMEN_AGENT_HEAP_CENSUS_H
#define OOMEN_AGENT_HEAP_CENSUS_H

#include "agent/os/arena.h"
#include "proto/oomen.pb-c.h"

struct census {
    Oomen__Census census;
    struct arena arena;
};

/* The area is the heap or the code cache. False if this JVM does not allow it, or a collection got in the way;
 * otherwise census_free must follow. */
bool census_take(struct census *census, Oomen__Area area);
void census_free(struct census *census);

/* Recorder thread: as census_take for the heap, if a collection has changed it and, unless urged, if it is time. */
bool census_take_if_due(struct census *census, bool is_urged);

#endif
