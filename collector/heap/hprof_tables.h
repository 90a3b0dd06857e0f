/* What the first reading of an hprof file learns: its symbols, classes, stacks and roots, and where its objects were.
 */
#ifndef OOMEN_COLLECTOR_HEAP_HPROF_TABLES_H
#define OOMEN_COLLECTOR_HEAP_HPROF_TABLES_H

#include "collector/heap/address_index.h"
#include "collector/heap/hprof_records.h"
#include "proto/names.h"

struct hprof_class {
    uint64_t id, name, super, loader, domain;
    uint32_t first_field, static_count, field_count; /* in the tables' fields, the statics first */
    bool is_dumped;
    uint64_t instances, arrays, an_instance;
};

struct hprof_root {
    uint64_t id;
    uint32_t thread, depth;
    enum hprof_kind kind;
};

struct hprof_frame {
    uint64_t method;
    uint32_t class_serial;
};

/* Each map gives one more than a place in its array. */
struct hprof_tables {
    struct id_map symbols, classes_by_id, classes_by_serial, frames_by_id, stacks_by_thread;
    char *texts;
    size_t text_bytes;
    struct hprof_class *classes;
    struct hprof_field *fields;
    struct hprof_frame *frames;
    uint64_t *stacks; /* for each a count, then the ids of its frames */
    struct hprof_root *roots;
    uint32_t class_count, field_count, frame_count, stack_words, root_count;

    struct address_index addresses;
    uint64_t array_words, text_arrays;
    uint64_t sound_bytes; /* where the last whole record ends */
};

enum { HPROF_HASHED_BYTES = 1 << 16 };

/* True for an array that may hold a string's characters. */
static inline bool hprof_may_be_text(const struct hprof_record *record)
{
    return (record->type == HPROF_BYTE || record->type == HPROF_CHAR) && record->body_bytes <= HPROF_HASHED_BYTES;
}

/* Reads to the end, or to where the file is cut or damaged. The tables start as zeros. False when out of memory. */
bool hprof_tables_read(struct hprof_tables *tables, struct hprof_cursor *cursor);
void hprof_tables_free(struct hprof_tables *tables);

/* In modified UTF-8; "unknown" if the file lacks it. */
struct raw_text hprof_symbol(const struct hprof_tables *tables, uint64_t id);

/* NULL if the file lacks it. */
const struct hprof_class *hprof_class(const struct hprof_tables *tables, uint64_t id);

#endif
