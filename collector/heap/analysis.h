/* A graph with its dominators and first paths, which is what every question about it is answered from. */
#ifndef OOMEN_COLLECTOR_HEAP_ANALYSIS_H
#define OOMEN_COLLECTOR_HEAP_ANALYSIS_H

#include "collector/heap/dominators.h"
#include "collector/heap/first_paths.h"
#include "proto/names.h"

#include <jansson.h>

/* Gives each String or boxed number its text, and leaves the others' empty. False when out of memory. */
typedef bool text_reader(void *source, const struct object_graph *graph, const uint32_t *objects, size_t count,
                         struct name *texts);

struct analysis {
    const struct object_graph *graph;
    struct dominators dominators;
    struct first_paths paths;
    text_reader *read_texts; /* NULL unless values were asked for */
    void *text_source;
};

enum name_kind { NAME_OF_FIELD, NAME_OF_CLASS };

/* Bits for the names that the user's words mean: whole or from a dot on, with or without "static", in any case unless
 * the case picks some out. NULL when out of memory. */
uint64_t *analysis_match_names(const struct analysis *analysis, const char *words, enum name_kind kind);

/* The fields from a root to the object, with no repeats. */
json_t *analysis_path_value(const struct analysis *analysis, uint32_t object);

#endif
