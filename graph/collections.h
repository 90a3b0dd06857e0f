/* Knows collections by their names. Their insides fold into the field that holds them, and are never an owner. */
#ifndef OOMEN_GRAPH_COLLECTIONS_H
#define OOMEN_GRAPH_COLLECTIONS_H

#include "graph/heap_source.h"

/* Sets is_collection and is_part from the name of the class itself or of an ancestor, spelt as in Java source. A source
 * calls it for each, starting with the class itself, until it returns true. */
bool collections_classify(struct heap_class *type, const char *name);

#endif
