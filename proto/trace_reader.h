/* Reads a trace file, which may be cut short, damaged or still being written.
 *
 * Opening reads only the segments' headers. Memory is one segment, one unpacked record and a few words per segment.
 * Whatever is sound is given, and whatever is not is counted in struct trace_damage. */
#ifndef OOMEN_PROTO_TRACE_READER_H
#define OOMEN_PROTO_TRACE_READER_H

#include "proto/segment.h"

enum {
    TRACE_MAX_SLOTS = 65536,
    TRACE_SEARCH_BYTES = 2 * SEGMENT_MAX_BYTES, /* how far to look for a sound header when the first is not */
};

enum trace_status {
    TRACE_OK,
    TRACE_UNREADABLE, /* see errno */
    TRACE_NOT_A_FILE,
    TRACE_DIRECTORY,
    TRACE_EMPTY,
    TRACE_FOREIGN,
    TRACE_NEWER,
    TRACE_RUINED, /* ours, but with no sound header */
    TRACE_TOO_LARGE,
    TRACE_BAD_GZIP,
};

struct trace_segment {
    struct segment_header header;
    uint32_t slot;
};

struct trace_damage {
    uint32_t damaged_segments; /* each is read up to its first bad byte */
    uint64_t first_at_bytes;   /* where in the file the first of those goes bad */
    bool torn;                 /* the newest segment ends within a record, as when a write was cut off */
};

struct trace_reader;

/* Returns false to stop. The record is borrowed for the call. */
typedef bool trace_visitor(void *context, const Oomen__Record *record);

/* Borrows fd until the reader is freed. A reader has at least one segment. */
enum trace_status trace_reader_open(int fd, struct trace_reader **reader);
void trace_reader_free(struct trace_reader *reader);

/* Completes a sentence that starts with the file's name. */
const char *trace_status_text(enum trace_status status);

/* Segments are indexed from the oldest. */
size_t trace_reader_count(const struct trace_reader *reader);
const struct trace_segment *trace_reader_segment(const struct trace_reader *reader, size_t index);

/* Gives a segment's sound records in order. Returns the offset in the segment of the record at which the visitor
 * stopped, else of the end of the last sound one. */
size_t trace_reader_visit(struct trace_reader *reader, size_t index, trace_visitor *visitor, void *context);

/* Checks every byte of the file, without unpacking. */
struct trace_damage trace_reader_verify(struct trace_reader *reader);

/* Why a record whose checksum was right was last skipped, to follow "a record that". NULL if none has been. */
const char *trace_reader_refusal(const struct trace_reader *reader);

/* True if the file starts as a trace of any version does, sound or not. */
bool trace_has_magic(int fd);

/* True while an agent or a collector has the file open for writing. */
bool trace_is_being_written(int fd);

#endif
