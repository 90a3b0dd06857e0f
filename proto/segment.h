/* A segment being written: a header and framed records in one buffer, byte for byte as files and sockets carry them.
 *
 * A trace is a set of segments, each readable alone. One opens with a Checkpoint, then the Names and SiteTotals of the
 * sites that matter, then a Snapshot; until that Snapshot is there, readers use the segment before. The buffer is
 * reserved once, and is also the backlog of a sink that is slow or absent. One thread uses a segment at a time. */
#ifndef OOMEN_PROTO_SEGMENT_H
#define OOMEN_PROTO_SEGMENT_H

#include "proto/frame.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    TRACE_MIN_BYTES = 4 * SEGMENT_MIN_BYTES,
};

struct segment;

/* The capacity to use for a trace that must stay under maxsize_bytes, which is at least TRACE_MIN_BYTES. */
size_t segment_capacity_for(uint64_t maxsize_bytes);

/* The run's first segment, empty, starting at start_us, with a capacity from segment_capacity_for. NULL when out of
 * memory. */
struct segment *segment_new(uint64_t run_id, size_t capacity_bytes, uint64_t start_us);
void segment_free(struct segment *segment);

/* Empties the buffer, which becomes the run's next segment. */
void segment_restart(struct segment *segment, uint64_t start_us);

/* False, with nothing changed, when the record does not fit. Allocates nothing. */
bool segment_append(struct segment *segment, const Oomen__Record *record);

const struct segment_header *segment_header(const struct segment *segment);
size_t segment_capacity_bytes(const struct segment *segment);
size_t segment_room_bytes(const struct segment *segment);

/* The header and the records so far: by themselves a valid trace file. Borrowed until the next change. */
const uint8_t *segment_data(const struct segment *segment, size_t *size_bytes);

#endif
