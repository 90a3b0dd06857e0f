/* Finds the sizes that objects really had, which a dump does not say.
 *
 * Its ids are addresses, and most objects end where the next begins. Those distances choose the size of headers and of
 * references. They also show the classes that are larger than their fields, through padding or fields of the JVM's own.
 */
#ifndef OOMEN_COLLECTOR_HEAP_HPROF_SIZES_H
#define OOMEN_COLLECTOR_HEAP_HPROF_SIZES_H

#include "collector/heap/hprof_types.h"

enum { OBJECT_FORMATS = 8 };

struct gap_sample {
    uint32_t least_bytes;
    uint8_t count, count_of_least;
};

struct hprof_sizes {
    struct gap_sample *of_class;
    uint32_t arrays_sampled[HPROF_TYPES];
    uint32_t votes[OBJECT_FORMATS];
    uint32_t alignment_bytes;
};

/* False when out of memory. Free it either way. */
bool hprof_sizes_open(struct hprof_sizes *sizes, const struct hprof_tables *tables);
void hprof_sizes_free(struct hprof_sizes *sizes);

/* For each object. Only the first few of each kind cost anything. */
void hprof_sizes_note_instance(struct hprof_sizes *sizes, const struct hprof_tables *tables, uint32_t class_index,
                               uint64_t id);
void hprof_sizes_note_array(struct hprof_sizes *sizes, const struct hprof_tables *tables,
                            const struct hprof_record *record);

/* Gives the graph's types their sizes. */
void hprof_sizes_apply(const struct hprof_sizes *sizes, const struct hprof_tables *tables,
                       const struct hprof_types *types, const struct hprof_cursor *cursor, struct object_graph *graph);

#endif
