/* Reads what the agent passed of a live heap, from the file that it was drained into. See proto/outline.h. */
#ifndef OOMEN_COLLECTOR_HEAP_OUTLINE_READER_H
#define OOMEN_COLLECTOR_HEAP_OUTLINE_READER_H

#include "collector/heap/address_index.h"
#include "collector/heap/byte_reader.h"
#include "collector/heap/object_graph.h"
#include "proto/names.h"

/* Objects are numbered as they come, and not by address. The walk sent them breadth first, so the later passes then
 * read the graph nearly in order. An index starts as zeros. */
struct outline_index {
    struct address_index addresses;
    uint32_t *number_of; /* by the rank of an address */
};

void outline_index_clear(struct outline_index *index);

/* Fills a new graph, and an index that starts as zeros. False if the outline is not sound, or when out of memory. */
bool outline_read(struct byte_reader *reader, struct outline_index *index, struct object_graph *graph);

/* Gives each String its text, and leaves the others' empty. False when out of memory. */
bool outline_read_texts(struct byte_reader *reader, const struct outline_index *index, const uint32_t *objects,
                        size_t count, struct name *texts);

#endif
