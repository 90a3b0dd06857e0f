#include "collector/heap/hprof_sizes.h"

#include "collector/heap/bulk.h"

enum {
    INSTANCES_SAMPLED = 64,
    ARRAYS_SAMPLED = 1024,
    LEAST_SAMPLES = 3,
    SMALLEST_FILLER_BYTES = 16, /* a smaller distance after an object can only be part of it */
    MOST_PADDING_BYTES = 1024,
    LARGEST_ALIGNMENT_BYTES = 256,
    OBJECTS_TO_TELL_ALIGNMENT = 100,
};

/* The commonest first, as that wins a tie. */
static const struct object_format {
    uint8_t header_bytes, array_header_bytes, reference_bytes;
} FORMATS[OBJECT_FORMATS] = {{12, 16, 4}, {12, 16, 8}, {16, 24, 8}, {8, 12, 4},
                             {8, 12, 8},  {16, 20, 8}, {16, 24, 4}, {16, 20, 4}};

enum { FORMAT_OF_32_BITS = 3 };

bool hprof_sizes_open(struct hprof_sizes *sizes, const struct hprof_tables *tables)
{
    const uint64_t bits = tables->addresses.count < OBJECTS_TO_TELL_ALIGNMENT
                              ? 8
                              : tables->addresses.address_bits | LARGEST_ALIGNMENT_BYTES;
    *sizes = (struct hprof_sizes){BULK_NEW(struct gap_sample, tables->class_count),
                                  .alignment_bytes = (uint32_t)(bits & -bits)};
    return sizes->of_class != NULL;
}

void hprof_sizes_free(struct hprof_sizes *sizes)
{
    bulk_free(sizes->of_class);
    sizes->of_class = NULL;
}

static uint64_t aligned(uint64_t bytes, uint32_t alignment_bytes)
{
    return (bytes + alignment_bytes - 1) / alignment_bytes * alignment_bytes;
}

void hprof_sizes_note_instance(struct hprof_sizes *sizes, const struct hprof_tables *tables, uint32_t class_index,
                               uint64_t id)
{
    struct gap_sample *sample = &sizes->of_class[class_index];
    const uint32_t gap_bytes = sample->count < INSTANCES_SAMPLED ? address_index_gap_bytes(&tables->addresses, id) : 0;
    if (gap_bytes == 0)
        return;
    if (sample->count++ == 0 || gap_bytes < sample->least_bytes)
        *sample = (struct gap_sample){gap_bytes, sample->count, 0};
    if (gap_bytes == sample->least_bytes)
        sample->count_of_least++;
}

void hprof_sizes_note_array(struct hprof_sizes *sizes, const struct hprof_tables *tables,
                            const struct hprof_record *record)
{
    const bool has_references = record->kind == HPROF_REFERENCES;
    if (sizes->arrays_sampled[has_references ? HPROF_OBJECT : record->type] >= ARRAYS_SAMPLED)
        return;
    sizes->arrays_sampled[has_references ? HPROF_OBJECT : record->type]++;
    const uint32_t gap_bytes = address_index_gap_bytes(&tables->addresses, record->id);
    for (size_t i = 0; i < OBJECT_FORMATS; i++) {
        const uint64_t body_bytes =
            has_references ? (uint64_t)record->length * FORMATS[i].reference_bytes : record->body_bytes;
        sizes->votes[i] += aligned(FORMATS[i].array_header_bytes + body_bytes, sizes->alignment_bytes) == gap_bytes;
    }
}

static uint32_t packed_bytes(const struct hprof_sizes *sizes, const struct object_format *format,
                             const struct hprof_layout *layout)
{
    return (uint32_t)aligned(format->header_bytes + layout->primitive_bytes +
                                 (uint64_t)layout->reference_count * format->reference_bytes,
                             sizes->alignment_bytes);
}

static const struct object_format *choose_format(const struct hprof_sizes *sizes, const struct hprof_tables *tables,
                                                 const struct hprof_types *types)
{
    size_t best = 0;
    uint64_t best_votes = 0;
    for (size_t i = 0; i < OBJECT_FORMATS; i++) {
        uint64_t votes = sizes->votes[i];
        for (uint32_t class = 0; class < tables->class_count; class ++)
            votes += packed_bytes(sizes, &FORMATS[i], &types->layouts[class]) == sizes->of_class[class].least_bytes
                         ? sizes->of_class[class].count_of_least
                         : 0;
        best = votes > best_votes ? i : best;
        best_votes = votes > best_votes ? votes : best_votes;
    }
    return &FORMATS[best];
}

static uint32_t instance_bytes(uint32_t packed, const struct gap_sample *sample)
{
    const bool is_usual = sample->count >= LEAST_SAMPLES && 2 * sample->count_of_least > sample->count;
    return sample->least_bytes > packed &&
                   sample->least_bytes - packed < (is_usual ? MOST_PADDING_BYTES : SMALLEST_FILLER_BYTES)
               ? sample->least_bytes
               : packed;
}

/* A class's own object is a java.lang.Class followed by its statics. */
static uint32_t mirror_bytes(const struct hprof_tables *tables, const struct hprof_cursor *cursor,
                             const struct hprof_class *class, const struct object_format *format, uint32_t bare_bytes)
{
    uint32_t bytes = bare_bytes;
    for (uint32_t i = 0; i < class->static_count; i++) {
        const struct hprof_field *field = &tables->fields[class->first_field + i];
        if (hprof_symbol(tables, field->name).bytes[0] != '<')
            bytes += field->type == HPROF_OBJECT ? format->reference_bytes : hprof_type_bytes(cursor, field->type);
    }
    return bytes;
}

void hprof_sizes_apply(const struct hprof_sizes *sizes, const struct hprof_tables *tables,
                       const struct hprof_types *types, const struct hprof_cursor *cursor, struct object_graph *graph)
{
    const struct object_format *format =
        cursor->id_bytes == 4 ? &FORMATS[FORMAT_OF_32_BITS] : choose_format(sizes, tables, types);
    graph->alignment_bytes = sizes->alignment_bytes;
    graph->reference_bytes = format->reference_bytes;
    for (uint32_t type = 0; type < graph->type_count; type++) {
        graph->types[type].base_bytes = type_is_array(&graph->types[type]) ? format->array_header_bytes : 0;
        if (graph->types[type].role == ROLE_REFERENCE_ARRAY)
            graph->types[type].element_bytes = format->reference_bytes;
    }
    uint32_t bare_mirror_bytes = format->header_bytes;
    for (uint32_t i = 0; i < tables->class_count; i++) {
        struct object_type *type = &graph->types[types->layouts[i].instance_type];
        if (types->layouts[i].instance_type)
            type->base_bytes = instance_bytes(packed_bytes(sizes, format, &types->layouts[i]), &sizes->of_class[i]);
        if (strcmp(graph_name(graph, type->name), "java.lang.Class") == 0)
            bare_mirror_bytes = type->base_bytes;
    }
    for (uint32_t i = 0; i < tables->class_count; i++)
        if (types->layouts[i].mirror_type)
            graph->types[types->layouts[i].mirror_type].base_bytes =
                mirror_bytes(tables, cursor, &tables->classes[i], format, bare_mirror_bytes);
}
