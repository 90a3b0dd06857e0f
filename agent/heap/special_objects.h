/* What the walk does with objects that are more than their fields: references, class mirrors, class loaders, direct
 * buffers and the stacks of virtual threads. In the helper process only. */
#ifndef OOMEN_AGENT_HEAP_SPECIAL_OBJECTS_H
#define OOMEN_AGENT_HEAP_SPECIAL_OBJECTS_H

#include "agent/heap/live_heap.h"

/* For an instance whose layout has a role, after its strong fields. */
void special_objects_scan(struct traversal *t, struct node *node, uintptr_t object);

/* Adds a class's static references: each as a root, or below the node of its mirror if that is given. */
void special_objects_add_statics(struct live_heap *heap, klass_ptr klass, uintptr_t mirror, const struct node *node);

#endif
