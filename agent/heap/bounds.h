/* Reads the maximum, the size and the entries' lifetime of the collections that have them. These are the only values of
 * an application's fields that the agent reads. A library whose fields differ from what is expected has no bound.
 * In the helper process only. */
#ifndef OOMEN_AGENT_HEAP_BOUNDS_H
#define OOMEN_AGENT_HEAP_BOUNDS_H

#include "agent/hotspot/objects.h"
#include "graph/figures.h"

struct bound_layout {
    uint32_t offsets[BOUND_FIELDS];
    char type_letters[BOUND_FIELDS]; /* 0 for a field that the class lacks */
};

/* `ancestor` is the name of the class or of one that it extends. False if that is no bounded collection. */
bool bounds_learn(struct bound_layout *layout, klass_ptr klass, const char *ancestor);

/* Adds the collection's figures to its node. */
void bounds_read(const struct bound_layout *layout, uintptr_t collection, struct node *node);

#endif
