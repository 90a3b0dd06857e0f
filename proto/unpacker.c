#include "proto/unpacker.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct unpacker {
    size_t used_bytes;
    alignas(uint64_t) uint8_t arena[];
};

/* Zeroed, because protobuf-c before 1.5.1 leaves some fields of a message unset. */
static void *arena_take(void *context, size_t size_bytes)
{
    struct unpacker *unpacker = context;
    if (size_bytes > UNPACKER_ARENA_BYTES - unpacker->used_bytes)
        return NULL;
    void *block = unpacker->arena + unpacker->used_bytes;
    unpacker->used_bytes += (size_bytes + alignof(uint64_t) - 1) & ~(alignof(uint64_t) - 1);
    return memset(block, 0, size_bytes);
}

static void arena_keep(void *context, void *block)
{
    (void)context;
    (void)block;
}

struct unpacker *unpacker_new(void)
{
    return malloc(sizeof(struct unpacker) + UNPACKER_ARENA_BYTES);
}

void unpacker_free(struct unpacker *unpacker)
{
    free(unpacker);
}

const Oomen__Record *unpacker_unpack(struct unpacker *unpacker, const struct frame *frame)
{
    ProtobufCAllocator allocator = {arena_take, arena_keep, unpacker};
    unpacker->used_bytes = 0;
    return oomen__record__unpack(&allocator, frame->payload_bytes, frame->payload);
}
