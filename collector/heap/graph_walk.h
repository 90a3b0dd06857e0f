/* An object graph as a source for graph/, so that a dump gets the Walk that the agent would have made of the heap. */
#ifndef OOMEN_COLLECTOR_HEAP_GRAPH_WALK_H
#define OOMEN_COLLECTOR_HEAP_GRAPH_WALK_H

#include "collector/heap/object_graph.h"
#include "model/model.h"

/* A model that holds the Walk, for the caller to free. Sets the bits of the strongly reachable objects. NULL when out
 * of memory. */
struct model *graph_walk(const struct object_graph *graph, uint64_t *is_strong);

#endif
