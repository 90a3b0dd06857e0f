/* Finds each object's immediate dominator: the last object that every strong path to it goes through.
 *
 * This is the Semi-NCA algorithm of Georgiadis, Tarjan and Werneck, without recursion, and with jump pointers so that a
 * long chain does not make its last step quadratic. The result takes 4 bytes for each object. The search touches
 * 16 more for each object that is on the way to a shared one, and 8 for each reference that leads back to an object
 * that it had met earlier. */
#ifndef OOMEN_COLLECTOR_HEAP_DOMINATORS_H
#define OOMEN_COLLECTOR_HEAP_DOMINATORS_H

#include "collector/heap/object_graph.h"

struct dominators {
    uint32_t *of;        /* by object; 0 if only the roots together dominate it, or if it is unreachable */
    uint64_t *is_shared; /* bits: it would still be reached without any one of the references to it */
};

/* False when out of memory. Free the result either way. */
bool dominators_find(const struct object_graph *graph, struct dominators *found);
void dominators_free(struct dominators *dominators);

#endif
