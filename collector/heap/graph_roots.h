/* Makes a graph's roots what the agent's walk takes them to be, so that both name the same owners. */
#ifndef OOMEN_COLLECTOR_HEAP_GRAPH_ROOTS_H
#define OOMEN_COLLECTOR_HEAP_GRAPH_ROOTS_H

#include "collector/heap/object_graph.h"

/* For a source's last step. The values of static ThreadLocals become roots, a queued Finalizer holds its referent, and
 * the roots are put in the order in which people look for a holder. */
void graph_roots_settle(struct object_graph *graph);

/* For a source that lacks some roots or references: makes roots of the objects that nothing refers to. */
void graph_roots_adopt_orphans(struct object_graph *graph, const char *name);

/* Roots of one round are followed together, before any of the next. Each local is a round of its own. */
bool graph_roots_end_round(const struct object_graph *graph, uint32_t index);

#endif
