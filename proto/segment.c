#include "proto/segment.h"

#include <stdlib.h>

/* With fewer slots than this, thinning has too little to choose from. */
enum { PREFERRED_SLOTS = 16 };

struct segment {
    struct segment_header header;
    size_t size_bytes;
    uint8_t data[];
};

size_t segment_capacity_for(uint64_t maxsize_bytes)
{
    size_t capacity_bytes = SEGMENT_MAX_BYTES;
    while (capacity_bytes > SEGMENT_MIN_BYTES && capacity_bytes > maxsize_bytes / PREFERRED_SLOTS)
        capacity_bytes /= 2;
    return capacity_bytes;
}

static void begin(struct segment *segment, uint64_t start_us)
{
    segment->header.start_us = start_us;
    header_encode(&segment->header, segment->data);
    segment->size_bytes = HEADER_BYTES;
}

struct segment *segment_new(uint64_t run_id, size_t capacity_bytes, uint64_t start_us)
{
    struct segment *segment = malloc(sizeof *segment + capacity_bytes);
    if (!segment)
        return NULL;
    segment->header = (struct segment_header){.run_id = run_id, .capacity_bytes = (uint32_t)capacity_bytes};
    begin(segment, start_us);
    return segment;
}

void segment_free(struct segment *segment)
{
    free(segment);
}

void segment_restart(struct segment *segment, uint64_t start_us)
{
    segment->header.sequence++;
    segment->header.previous_bytes = (uint32_t)segment->size_bytes;
    begin(segment, start_us);
}

bool segment_append(struct segment *segment, const Oomen__Record *record)
{
    const size_t frame_bytes = frame_encode(&segment->header, segment->size_bytes, record,
                                            segment->data + segment->size_bytes, segment_room_bytes(segment));
    segment->size_bytes += frame_bytes;
    return frame_bytes > 0;
}

const struct segment_header *segment_header(const struct segment *segment)
{
    return &segment->header;
}

size_t segment_capacity_bytes(const struct segment *segment)
{
    return segment->header.capacity_bytes;
}

size_t segment_room_bytes(const struct segment *segment)
{
    return segment->header.capacity_bytes - FRAME_OUTSIDE_END_BYTES - segment->size_bytes;
}

const uint8_t *segment_data(const struct segment *segment, size_t *size_bytes)
{
    *size_bytes = segment->size_bytes;
    return segment->data;
}
