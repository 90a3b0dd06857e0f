#include "proto/frame.h"

#include "proto/endian.h"

#include <string.h>
#include <xxhash.h>

enum {
    VERSION_AT = 8,
    CAPACITY_AT = 12,
    RUN_AT = 16,
    START_AT = 24,
    SEQUENCE_AT = 32,
    PREVIOUS_AT = 36,
    LOST_AT = 40,
    CHECKSUM_AT = 44,
    CHECKSUM_BYTES = 4,
    LENGTH_MAX_BYTES = 3, /* 21 bits, which is more than SEGMENT_MAX_BYTES */
};

/* As in PNG, the high bit and the line end show up a transfer that treated the file as text. */
static const uint8_t MAGIC[8] = {0x89, 'O', 'O', 'M', 'E', 'N', '\r', '\n'};

bool bytes_are_zero(const uint8_t *data, size_t size_bytes)
{
    return size_bytes == 0 || (data[0] == 0 && memcmp(data, data + 1, size_bytes - 1) == 0);
}

void header_seal(uint8_t bytes[HEADER_BYTES])
{
    endian_store(bytes + CHECKSUM_AT, CHECKSUM_BYTES, XXH32(bytes, CHECKSUM_AT, 0));
}

void header_encode(const struct segment_header *header, uint8_t bytes[HEADER_BYTES])
{
    memcpy(bytes, MAGIC, sizeof MAGIC);
    endian_store(bytes + VERSION_AT, 4, FORMAT_VERSION);
    endian_store(bytes + CAPACITY_AT, 4, header->capacity_bytes);
    endian_store(bytes + RUN_AT, 8, header->run_id);
    endian_store(bytes + START_AT, 8, header->start_us);
    endian_store(bytes + SEQUENCE_AT, 4, header->sequence);
    endian_store(bytes + PREVIOUS_AT, 4, header->previous_bytes);
    endian_store(bytes + LOST_AT, 4, header->lost_segments);
    header_seal(bytes);
}

enum header_status header_decode(const uint8_t bytes[HEADER_BYTES], struct segment_header *header)
{
    if (memcmp(bytes, MAGIC, sizeof MAGIC) != 0)
        return bytes_are_zero(bytes, HEADER_BYTES) ? HEADER_VACANT : HEADER_FOREIGN;
    const uint64_t version = endian_load(bytes + VERSION_AT, 4);
    if (version > FORMAT_VERSION)
        return HEADER_NEWER;
    const uint32_t capacity = (uint32_t)endian_load(bytes + CAPACITY_AT, 4);
    if (version == 0 || endian_load(bytes + CHECKSUM_AT, CHECKSUM_BYTES) != XXH32(bytes, CHECKSUM_AT, 0) ||
        capacity < SEGMENT_MIN_BYTES || capacity > SEGMENT_MAX_BYTES || (capacity & (capacity - 1)) != 0)
        return HEADER_DAMAGED;
    *header = (struct segment_header){
        .run_id = endian_load(bytes + RUN_AT, 8),
        .start_us = endian_load(bytes + START_AT, 8),
        .capacity_bytes = capacity,
        .sequence = (uint32_t)endian_load(bytes + SEQUENCE_AT, 4),
        .previous_bytes = (uint32_t)endian_load(bytes + PREVIOUS_AT, 4),
        .lost_segments = (uint32_t)endian_load(bytes + LOST_AT, 4),
    };
    return HEADER_SOUND;
}

static uint32_t frame_checksum(const struct segment_header *header, size_t offset_bytes, const uint8_t *data,
                               size_t size_bytes)
{
    const uint64_t seed = header->run_id ^ ((uint64_t)header->sequence << 32 | offset_bytes);
    return (uint32_t)XXH64(data, size_bytes, seed);
}

void frame_seal(const struct segment_header *header, size_t offset_bytes, uint8_t *frame, size_t size_bytes)
{
    const size_t checked_bytes = size_bytes - CHECKSUM_BYTES;
    endian_store(frame + checked_bytes, CHECKSUM_BYTES, frame_checksum(header, offset_bytes, frame, checked_bytes));
}

size_t frame_encode(const struct segment_header *header, size_t offset_bytes, const Oomen__Record *record, uint8_t *out,
                    size_t room_bytes)
{
    const size_t payload_bytes = oomen__record__get_packed_size(record);
    size_t length_bytes = 1;
    while (payload_bytes >> (7 * length_bytes) != 0)
        length_bytes++;
    const size_t checked_bytes = length_bytes + payload_bytes;
    if (checked_bytes + CHECKSUM_BYTES > room_bytes)
        return 0;
    for (size_t i = 0; i < length_bytes; i++)
        out[i] = (uint8_t)((payload_bytes >> (7 * i) & 0x7f) | (i + 1 < length_bytes ? 0x80 : 0));
    oomen__record__pack(record, out + length_bytes);
    frame_seal(header, offset_bytes, out, checked_bytes + CHECKSUM_BYTES);
    return checked_bytes + CHECKSUM_BYTES;
}

enum frame_status frame_decode(const struct segment_header *header, size_t offset_bytes, const uint8_t *data,
                               size_t size_bytes, struct frame *frame)
{
    size_t length_bytes = 0;
    size_t payload_bytes = 0;
    do {
        *frame = (struct frame){.size_bytes = length_bytes + 1};
        if (length_bytes == LENGTH_MAX_BYTES)
            return FRAME_DAMAGED;
        if (length_bytes == size_bytes)
            return FRAME_INCOMPLETE;
        payload_bytes |= (size_t)(data[length_bytes] & 0x7f) << (7 * length_bytes);
    } while (data[length_bytes++] & 0x80);
    if (data[0] == 0)
        return FRAME_NONE;

    const size_t checked_bytes = length_bytes + payload_bytes;
    if (offset_bytes + checked_bytes + CHECKSUM_BYTES > header->capacity_bytes)
        return FRAME_DAMAGED;
    *frame = (struct frame){data + length_bytes, payload_bytes, checked_bytes + CHECKSUM_BYTES};
    if (frame->size_bytes > size_bytes)
        return FRAME_INCOMPLETE;
    const uint32_t checksum = frame_checksum(header, offset_bytes, data, checked_bytes);
    return endian_load(data + checked_bytes, CHECKSUM_BYTES) == checksum ? FRAME_SOUND : FRAME_DAMAGED;
}
