/* Adds a dump's threads, locals and JNI handles to the graph, named as the agent names them. */
#ifndef OOMEN_COLLECTOR_HEAP_HPROF_ROOTS_H
#define OOMEN_COLLECTOR_HEAP_HPROF_ROOTS_H

#include "collector/heap/hprof_objects.h"

/* After the objects. Threads' names are read for this, and only their patterns are kept. False when out of memory. */
bool hprof_roots_add(struct hprof_file *file, struct object_graph *graph);

#endif
