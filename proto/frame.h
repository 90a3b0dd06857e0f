/* The bytes around records: the header that opens a segment, and the frame around each record.
 *
 * Files and sockets carry the same bytes; docs/trace-format.md specifies them. A frame's checksum covers its run, its
 * segment and its offset, so a frame is valid only in the place for which it was made. Nothing here allocates. */
#ifndef OOMEN_PROTO_FRAME_H
#define OOMEN_PROTO_FRAME_H

#include "proto/oomen.pb-c.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FORMAT_VERSION = 1,
    HEADER_BYTES = 48,
    SEGMENT_MIN_BYTES = 32 * 1024,
    SEGMENT_MAX_BYTES = 512 * 1024,
    FRAME_OUTSIDE_END_BYTES = 64, /* left free in every segment, for an End record added after the JVM has gone */
};

struct segment_header {
    uint64_t run_id;
    uint64_t start_us;
    uint32_t capacity_bytes; /* also the size of a file's slots */
    uint32_t sequence;       /* from 0 */
    uint32_t previous_bytes; /* the full size of the segment before, by which a writer knows that it missed some */
    uint32_t lost_segments;  /* earlier ones that this file never got in full; thinning does not count */
};

enum header_status {
    HEADER_SOUND,
    HEADER_VACANT,  /* all zeros */
    HEADER_FOREIGN, /* no magic number */
    HEADER_NEWER,
    HEADER_DAMAGED,
};

void header_encode(const struct segment_header *header, uint8_t bytes[HEADER_BYTES]);
enum header_status header_decode(const uint8_t bytes[HEADER_BYTES], struct segment_header *header);

struct frame {
    const uint8_t *payload; /* a packed Record, borrowed from the input */
    size_t payload_bytes;
    size_t size_bytes; /* with its length and checksum; of an incomplete frame, the least that it needs */
};

enum frame_status {
    FRAME_SOUND,
    FRAME_NONE, /* a length of zero: the segment has no more */
    FRAME_INCOMPLETE,
    FRAME_DAMAGED,
};

/* Frames the record for offset_bytes in its segment. Returns the frame's size, or 0 if that is more than room_bytes. */
size_t frame_encode(const struct segment_header *header, size_t offset_bytes, const Oomen__Record *record, uint8_t *out,
                    size_t room_bytes);

/* Reads the frame that starts at data, which lies at offset_bytes in its segment. */
enum frame_status frame_decode(const struct segment_header *header, size_t offset_bytes, const uint8_t *data,
                               size_t size_bytes, struct frame *frame);

/* Store the checksum in the last four bytes of a header, or of a frame that is otherwise complete. */
void header_seal(uint8_t bytes[HEADER_BYTES]);
void frame_seal(const struct segment_header *header, size_t offset_bytes, uint8_t *frame, size_t size_bytes);

bool bytes_are_zero(const uint8_t *data, size_t size_bytes);

#endif
