#include "collector/heap/hprof_figures.h"

#include "collector/heap/bulk.h"

/* Until the figures are settled, it marks the number of an array that stands for its length. No figure is so large. */
static const uint64_t OF_ARRAY = 1ULL << 63U;

static uint64_t big_endian(const uint8_t *bytes, size_t size_bytes)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size_bytes; i++)
        bits = bits << 8U | bytes[i];
    return bits;
}

void hprof_figures_read(const struct hprof_tables *tables, const struct hprof_cursor *cursor,
                        const struct hprof_layout *layout, const uint8_t *record, uint32_t object,
                        struct object_graph *graph)
{
    const uint8_t role = graph_type(graph, object)->role;
    if (role != ROLE_BOUNDED && role != ROLE_DIRECT_BUFFER)
        return;
    struct object_figures figures = {object, layout->figure_types[0] != 0};
    for (size_t i = 0; i < BOUND_FIELDS; i++) {
        const uint8_t type = layout->figure_types[i];
        const uint64_t bits = type ? big_endian(record + layout->figure_offsets[i], hprof_type_bytes(cursor, type)) : 0;
        if (role == ROLE_DIRECT_BUFFER)
            figures.values[i] = type == HPROF_INT ? bits : bits != 0;
        else if (type == HPROF_OBJECT)
            figures.values[i] = OF_ARRAY | address_index_find(&tables->addresses, bits);
        else
            figures.values[i] = type == HPROF_INT    ? figures_of_int((uint32_t)bits)
                                : type == HPROF_LONG ? figures_of_long(bits)
                                                     : 0;
    }
    /* There may be millions of slices, which own nothing. */
    if (role == ROLE_BOUNDED || !figures.values[BUFFER_IS_SLICE])
        graph->lacks_memory |= !BULK_APPEND(graph->figures, graph->figure_count, figures);
}

void hprof_figures_settle(struct object_graph *graph)
{
    for (uint32_t place = 0; place < graph->figure_count; place++) {
        uint64_t *values = graph->figures[place].values;
        for (size_t i = 0; i < BOUND_FIELDS; i++)
            values[i] = values[i] & OF_ARRAY ? graph_length(graph, (uint32_t)values[i]) : values[i];
    }
    graph_sort_figures(graph);
}
