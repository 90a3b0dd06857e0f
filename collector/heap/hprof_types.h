/* The graph's types for a dump's classes, and where each class has its references. */
#ifndef OOMEN_COLLECTOR_HEAP_HPROF_TYPES_H
#define OOMEN_COLLECTOR_HEAP_HPROF_TYPES_H

#include "collector/heap/hprof_tables.h"
#include "collector/heap/object_graph.h"

/* For each of the tables' classes. */
struct hprof_layout {
    uint32_t instance_type, array_type, mirror_type;
    bool can_unload;
    uint32_t first_offset, offset_count; /* of its references in an instance's record. A link to the class has none */
    uint32_t link_slot;                  /* where that link is among its type's fields, if it can be unloaded */
    uint32_t record_bytes;
    uint32_t primitive_bytes, reference_count; /* of an instance, with inherited fields */
    uint32_t value_offset;                     /* of a String's coder, or of a boxed number */
    uint8_t value_type;                        /* 0 if it has neither */
    uint32_t figure_offsets[BOUND_FIELDS];
    uint8_t figure_types[BOUND_FIELDS]; /* 0 for one that it lacks */
};

struct hprof_types {
    struct hprof_layout *layouts;
    uint32_t *offsets;
    uint32_t offset_count;
    uint32_t primitive_arrays[HPROF_TYPES];
    uint64_t word_count; /* that the graph needs */
};

/* The types have no sizes yet. False when out of memory. Free the result either way. */
bool hprof_types_make(struct hprof_types *types, const struct hprof_tables *tables, const struct hprof_cursor *cursor,
                      struct object_graph *graph);
void hprof_types_free(struct hprof_types *types);

/* After the other objects. Adds the classes' own objects, and as roots those that cannot be unloaded and their statics.
 */
void hprof_types_add_classes(const struct hprof_types *types, const struct hprof_tables *tables,
                             struct object_graph *graph);

#endif
