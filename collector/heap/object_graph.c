#include "collector/heap/object_graph.h"

#include "collector/heap/bulk.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { LONGEST_NAME_BYTES = 1024 };

struct object_graph *graph_new(void)
{
    struct object_graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return NULL;
    graph->alignment_bytes = 8;
    graph->reference_bytes = 4;
    graph_add_name(graph, "unknown");
    graph_add_type(graph, (struct object_type){0}, NULL);
    if (!graph->lacks_memory)
        return graph;
    graph_free(graph);
    return NULL;
}

void graph_free(struct object_graph *graph)
{
    if (!graph)
        return;
    void *const arrays[] = {graph->type_of, graph->start_of,   graph->words,        graph->types,  graph->field_names,
                            graph->roots,   graph->name_texts, graph->name_offsets, graph->hashes, graph->figures};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        bulk_free(arrays[i]);
    id_map_clear(&graph->names_by_hash);
    free(graph);
}

uint32_t graph_find_name(const struct object_graph *graph, const char *text)
{
    const uint32_t found = id_map_get(&graph->names_by_hash, XXH3_64bits(text, strlen(text)));
    return found ? found - 1 : NO_NAME;
}

uint32_t graph_add_name(struct object_graph *graph, const char *format, ...)
{
    char text[LONGEST_NAME_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const size_t length = strlen(text);
    const uint64_t hash = XXH3_64bits(text, length);
    const uint32_t known = id_map_get(&graph->names_by_hash, hash);
    if (known)
        return known - 1;
    if (graph->name_bytes + length >= UINT32_MAX ||
        !bulk_reserve(&graph->name_texts, graph->name_bytes + length + 1, 1) ||
        !bulk_reserve(&graph->name_offsets, graph->name_count + 1ULL, sizeof(uint32_t)) ||
        !id_map_put(&graph->names_by_hash, hash, graph->name_count + 1)) {
        graph->lacks_memory = true;
        return NO_NAME;
    }
    memcpy(graph->name_texts + graph->name_bytes, text, length + 1);
    graph->name_offsets[graph->name_count] = (uint32_t)graph->name_bytes;
    graph->name_bytes += length + 1;
    return graph->name_count++;
}

uint32_t graph_add_type(struct object_graph *graph, struct object_type type, const uint32_t *field_names)
{
    type.first_field = graph->field_count;
    const uint64_t field_count = (uint64_t)graph->field_count + type.field_count;
    if (field_count >= UINT32_MAX || !bulk_reserve(&graph->field_names, field_count, sizeof *field_names) ||
        !BULK_APPEND(graph->types, graph->type_count, type)) {
        graph->lacks_memory = true;
        return 0;
    }
    for (uint32_t i = 0; i < type.field_count; i++)
        graph->field_names[graph->field_count++] = field_names[i];
    return graph->type_count - 1;
}

void graph_add_root(struct object_graph *graph, struct graph_root root)
{
    if (root.object && !BULK_APPEND(graph->roots, graph->root_count, root))
        graph->lacks_memory = true;
}

bool graph_make_room(struct object_graph *graph, uint64_t object_count, uint64_t word_count)
{
    if (object_count < GRAPH_OBJECTS_MAX && word_count < GRAPH_WORDS_MAX) {
        graph->type_of = BULK_NEW(uint32_t, object_count + 1);
        graph->start_of = BULK_NEW(uint32_t, object_count + 1);
        graph->words = BULK_NEW(uint32_t, word_count);
    }
    graph->lacks_memory |= !graph->type_of || !graph->start_of || !graph->words;
    graph->count = graph->lacks_memory ? 0 : (uint32_t)object_count + 1;
    graph->word_limit = word_count;
    return !graph->lacks_memory;
}

uint32_t *graph_add_object(struct object_graph *graph, uint32_t object, uint32_t type, uint32_t length)
{
    const uint64_t word_count = type_word_count(&graph->types[type], length);
    if (object == 0 || object >= graph->count || graph->type_of[object] ||
        word_count > graph->word_limit - graph->word_count)
        return NULL;
    uint32_t *words = graph->words + graph->word_count;
    graph->type_of[object] = type;
    graph->start_of[object] = (uint32_t)graph->word_count;
    graph->word_count += word_count;
    if (type_is_array(&graph->types[type]))
        *words++ = length;
    return words;
}

static int by_object(const void *left, const void *right)
{
    const uint32_t a = ((const struct object_figures *)left)->object;
    const uint32_t b = ((const struct object_figures *)right)->object;
    return (a > b) - (a < b);
}

const struct object_figures *graph_figures(const struct object_graph *graph, uint32_t object)
{
    return graph->figures ? bsearch(&(struct object_figures){object}, graph->figures, graph->figure_count,
                                    sizeof *graph->figures, by_object)
                          : NULL;
}

void graph_sort_figures(struct object_graph *graph)
{
    if (graph->figures)
        qsort(graph->figures, graph->figure_count, sizeof *graph->figures, by_object);
}

uint32_t graph_follow(const struct object_graph *graph, uint32_t object, uint32_t field_name)
{
    const struct object_type *type = graph_type(graph, object);
    for (uint32_t i = 0; field_name != NO_NAME && i < type->field_count; i++)
        if (graph->field_names[type->first_field + i] == field_name)
            return graph->words[graph->start_of[object] + i];
    return 0;
}
