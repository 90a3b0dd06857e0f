/* Writes one run's segments into the fixed-size slots of a file that never grows past its cap.
 *
 * At the cap, or on a full disk, a new segment takes the slot of an old one. The first segment and the newest half are
 * kept, and the rest thin out with age. A slot is vacated, then wiped, then written, so the file is readable wherever
 * the process is killed. All memory is taken at the start: 16 KB for 64 MB. Functions that return int give 0 or an
 * errno, and may be called again after a failure. */
#ifndef OOMEN_PROTO_TRACE_WRITER_H
#define OOMEN_PROTO_TRACE_WRITER_H

#include "proto/segment.h"
#include "proto/trace_reader.h"

struct trace_writer;

/* Marks the file as being written, for as long as fd is open. False if another writer has it. */
bool trace_lock(int fd);

/* Borrows fd, which is open for reading and writing. NULL when out of memory. */
struct trace_writer *trace_writer_new(int fd, uint64_t maxsize_bytes);
void trace_writer_free(struct trace_writer *writer);

/* Forgets what was written, to start again in an empty file. */
void trace_writer_reset(struct trace_writer *writer, int fd);

/* Changes the cap, within the one given at the start. A file never shrinks, and may always have four slots. */
void trace_writer_set_cap(struct trace_writer *writer, uint64_t maxsize_bytes);

/* Carries on after what the reader finds in the same file. A torn record at the end is wiped, and so is an End that
 * only says that the connection was lost. */
int trace_writer_resume(struct trace_writer *writer, struct trace_reader *reader) __attribute__((warn_unused_result));

/* Writes whole frames that lie at offset_bytes in the header's segment, which takes a slot if it is new. What the file
 * already has is skipped, so a segment may be given again from its start. */
int trace_writer_put(struct trace_writer *writer, const struct segment_header *header, size_t offset_bytes,
                     const uint8_t *frames, size_t size_bytes) __attribute__((warn_unused_result));

/* Writes whatever the file lacks of the segment. */
int trace_writer_put_segment(struct trace_writer *writer, const struct segment *segment)
    __attribute__((warn_unused_result));

/* Adds what was seen from outside the JVM to the newest segment. */
int trace_writer_put_end(struct trace_writer *writer, uint64_t at_us, const Oomen__End *end)
    __attribute__((warn_unused_result));

/* Segments of which the file never got all. */
uint32_t trace_writer_lost_segments(const struct trace_writer *writer);

#endif
