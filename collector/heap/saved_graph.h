/* The file that `inspect --save` writes: an object graph and nothing else, gzipped. docs/inspect.md gives the format.
 */
#ifndef OOMEN_COLLECTOR_HEAP_SAVED_GRAPH_H
#define OOMEN_COLLECTOR_HEAP_SAVED_GRAPH_H

#include "collector/heap/byte_reader.h"
#include "collector/heap/object_graph.h"

#include <stdio.h>

#define SAVED_MAGIC "oomen graph "

/* False, with errno, if it could not be written. */
bool saved_graph_write(const struct object_graph *graph, FILE *out);

/* Fills a new graph. Returns NULL, or what is wrong, to follow the file's name. Look at lacks_memory first. */
const char *saved_graph_read(struct byte_reader *reader, struct object_graph *graph);

#endif
