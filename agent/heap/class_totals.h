/* The largest of the counted classes as a Census, with each one's layout. In the helper process only. */
#ifndef OOMEN_AGENT_HEAP_CLASS_TOTALS_H
#define OOMEN_AGENT_HEAP_CLASS_TOTALS_H

#include "agent/heap/class_layouts.h"
#include "proto/oomen.pb-c.h"

enum { CLASS_TOTALS_MAX = 48 };

/* Keeps the census's list sorted and within `most`. Returns the entry to fill in, or NULL if it is too small. */
Oomen__ClassTotal *class_totals_insert(Oomen__Census *census, struct arena *arena, uint64_t bytes, size_t most);

void class_totals_of_heap(Oomen__Census *census, const struct class_table *classes, size_t most);

#endif
