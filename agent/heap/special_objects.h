/* What the walk does with objects that are more than their fields: references, class mirrors, class loaders, direct
 * buffers and the stacks of virtual threads. In the helper process only. */
#ifndef OOMEN_AGENT_HEAP_SPECIAL_OBJECTS_H
#define OOMEN_AGENT_HEAP_SPECIAL_OBJECTS_H

#include "graph/traversal.h"

/* For an instance whose kind has a role, after its strong fields. */
void roles_scan(struct traversal *t, struct node *node, uintptr_t object);

#endif
