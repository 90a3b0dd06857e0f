/* Little-endian integers at any alignment. */
#ifndef OOMEN_PROTO_ENDIAN_H
#define OOMEN_PROTO_ENDIAN_H

#include <stddef.h>
#include <stdint.h>

static inline void endian_store(uint8_t *bytes, size_t width_bytes, uint64_t value)
{
    for (size_t i = 0; i < width_bytes; i++)
        bytes[i] = (uint8_t)(value >> (8 * i));
}

static inline uint64_t endian_load(const uint8_t *bytes, size_t width_bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width_bytes; i++)
        value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

#endif
