/* Reads the bounds of a dump's collections and the capacities of its direct buffers into the graph. */
#ifndef OOMEN_COLLECTOR_HEAP_HPROF_FIGURES_H
#define OOMEN_COLLECTOR_HEAP_HPROF_FIGURES_H

#include "collector/heap/hprof_types.h"

/* `record` is the whole of an instance's, which is in the graph already. It does nothing for one that has no figures.
 */
void hprof_figures_read(const struct hprof_tables *tables, const struct hprof_cursor *cursor,
                        const struct hprof_layout *layout, const uint8_t *record, uint32_t object,
                        struct object_graph *graph);

/* After the last object, when the lengths of all arrays are known. */
void hprof_figures_settle(struct object_graph *graph);

#endif
