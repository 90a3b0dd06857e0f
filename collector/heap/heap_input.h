/* A heap from any of its three sources: a running JVM, an hprof file, or a graph that was saved. */
#ifndef OOMEN_COLLECTOR_HEAP_HEAP_INPUT_H
#define OOMEN_COLLECTOR_HEAP_HEAP_INPUT_H

#include "collector/heap/analysis.h"
#include "collector/heap/hprof_objects.h"
#include "collector/heap/outline_reader.h"
#include "model/model.h"

struct heap_request {
    bool is_quick; /* of a running JVM, the walk alone will do */
    bool wants_texts;
    uint64_t memory_bytes; /* the most that may be taken; 0 for what can be spared */
};

struct heap_input {
    struct model *model;         /* a running JVM's own walk; else NULL */
    struct object_graph *graph;  /* NULL only for a running JVM */
    char note[GRAPH_NOTE_BYTES]; /* why there is no graph, if one was wanted */
    text_reader *read_texts;     /* NULL unless they were wanted, and the source has them. It takes this input */

    int fd;
    struct byte_reader reader;
    struct hprof_file *dump;
    struct outline_index outlined;
};

/* True for a dump; for that or a saved graph; and for those or a process id. None of them reads standard input. */
bool heap_input_is_dump(const char *path);
bool heap_input_is_file(const char *path);
bool heap_input_is_heap(const char *operand);

/* False after one line on stderr. Close it either way. */
bool heap_input_open(const char *operand, const struct heap_request *request, struct heap_input *input);
void heap_input_close(struct heap_input *input);

/* The sentence for work that went past the limit on memory. */
const char *heap_input_say_no_room(char text[GRAPH_NOTE_BYTES]);

#endif
