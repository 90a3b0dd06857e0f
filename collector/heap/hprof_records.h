/* Goes through the records of an hprof file that tell of the heap, whether they stand alone or within a segment.
 *
 * The format is the one that HotSpot's heapDumper.cpp describes. Nothing in the file is trusted. */
#ifndef OOMEN_COLLECTOR_HEAP_HPROF_RECORDS_H
#define OOMEN_COLLECTOR_HEAP_HPROF_RECORDS_H

#include "collector/heap/byte_reader.h"

#include <endian.h>
#include <string.h>

enum hprof_kind {
    HPROF_SYMBOL,     /* id; the text follows */
    HPROF_CLASS_NAME, /* id, serial, and the symbol in `other` */
    HPROF_FRAME,      /* id, the class's serial, and the method's symbol in `other` */
    HPROF_STACK,      /* the thread's serial and a length; the frames' ids follow, youngest first */
    HPROF_THREAD,     /* id, serial */
    HPROF_LOCAL,      /* id, the thread's serial, and the frame's depth in `length` */
    HPROF_GLOBAL,     /* id */
    HPROF_CLASS,      /* id, and the cursor's `class` */
    HPROF_INSTANCE,   /* id, and its class in `other`; the fields follow */
    HPROF_REFERENCES, /* id, length, and the array's class in `other`; the elements follow */
    HPROF_PRIMITIVES, /* id, length, type; the elements follow */
};

enum hprof_type {
    HPROF_OBJECT = 2,
    HPROF_BOOLEAN = 4,
    HPROF_CHAR,
    HPROF_FLOAT,
    HPROF_DOUBLE,
    HPROF_BYTE,
    HPROF_SHORT,
    HPROF_INT,
    HPROF_LONG,
    HPROF_TYPES
};

struct hprof_record {
    enum hprof_kind kind;
    uint64_t id, other;
    uint32_t serial, length;
    uint8_t type;
    uint64_t body_bytes; /* of what follows, which the caller may read or leave */
};

struct hprof_field {
    uint64_t name;
    uint64_t value; /* of a static reference */
    uint8_t type;
};

struct hprof_class_dump {
    uint64_t super, loader, domain;
    uint32_t static_count, field_count;
    struct hprof_field fields[2 * UINT16_MAX]; /* the statics first */
};

/* Between two records. */
struct hprof_position {
    uint64_t offset;
    uint64_t segment_end; /* UINT64_MAX if its length was never filled in */
};

enum hprof_ending { HPROF_GOING, HPROF_WHOLE, HPROF_CUT, HPROF_DAMAGED };

struct hprof_cursor {
    struct byte_reader *reader;
    uint32_t id_bytes;
    struct hprof_position next;
    bool awaits_end; /* segments have come, but not the record that ends them */
    enum hprof_ending ending;
    struct hprof_class_dump class;
};

#define HPROF_MAGIC "JAVA PROFILE 1.0."

/* Reads the header. False if it is not an hprof file's. */
bool hprof_start(struct hprof_cursor *cursor, struct byte_reader *reader);

/* False at the end, which `ending` then describes. */
bool hprof_next(struct hprof_cursor *cursor, struct hprof_record *record);

/* Passes over the rest of the record. False, as for hprof_next, if the file does not have all of it. */
bool hprof_finish_record(struct hprof_cursor *cursor);

void hprof_go_to(struct hprof_cursor *cursor, struct hprof_position position);

/* 0 for what is no type. */
uint32_t hprof_type_bytes(const struct hprof_cursor *cursor, uint8_t type);

static inline uint32_t hprof_u32(const uint8_t *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return be32toh(value);
}

static inline uint64_t hprof_id(const struct hprof_cursor *cursor, const uint8_t *bytes)
{
    return cursor->id_bytes == 4 ? hprof_u32(bytes) : (uint64_t)hprof_u32(bytes) << 32U | hprof_u32(bytes + 4);
}

#endif
