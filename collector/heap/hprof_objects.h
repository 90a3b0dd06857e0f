/* The second reading of an hprof file, which fills in the graph's objects, and later ones for a few objects' texts. */
#ifndef OOMEN_COLLECTOR_HEAP_HPROF_OBJECTS_H
#define OOMEN_COLLECTOR_HEAP_HPROF_OBJECTS_H

#include "collector/heap/hprof_types.h"

/* A place to read on from, and how many of the graph's words had been written by then. */
struct hprof_bookmark {
    struct hprof_position position;
    uint64_t word_count;
};

struct hprof_file {
    struct hprof_cursor cursor;
    struct hprof_tables tables;
    struct hprof_types types;
    struct hprof_bookmark *bookmarks;
    size_t bookmark_count;
};

/* After the tables and the types. False when out of memory. */
bool hprof_objects_read(struct hprof_file *file, struct object_graph *graph);

/* Gives each String or boxed number its text, and leaves the others' empty. False when out of memory. */
bool hprof_objects_read_texts(struct hprof_file *file, const struct object_graph *graph, const uint32_t *objects,
                              size_t count, struct name *texts);

#endif
