#include "proto/unpacker.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_ARENA_BYTES = 64 * 1024, GROWTH = 4 };

struct unpacker {
    uint8_t *arena;
    size_t size_bytes;
    size_t used_bytes;
    bool is_exhausted;
    const char *refusal;
};

/* Zeroed, because protobuf-c before 1.5.1 leaves some fields of a message unset. */
static void *arena_take(void *context, size_t size_bytes)
{
    struct unpacker *unpacker = context;
    if (!unpacker->arena || size_bytes > unpacker->size_bytes - unpacker->used_bytes) {
        unpacker->is_exhausted = true;
        return NULL;
    }
    void *block = unpacker->arena + unpacker->used_bytes;
    unpacker->used_bytes += (size_bytes + alignof(uint64_t) - 1) & ~(alignof(uint64_t) - 1);
    return memset(block, 0, size_bytes);
}

static void arena_keep(void *context, void *block)
{
    (void)context;
    (void)block;
}

static bool grow(struct unpacker *unpacker)
{
    const size_t size_bytes = unpacker->arena ? GROWTH * unpacker->size_bytes : FIRST_ARENA_BYTES;
    uint8_t *arena = size_bytes <= UNPACKER_MAX_BYTES ? malloc(size_bytes) : NULL;
    if (!arena)
        return false;
    free(unpacker->arena);
    unpacker->arena = arena;
    unpacker->size_bytes = size_bytes;
    return true;
}

struct unpacker *unpacker_new(void)
{
    return calloc(1, sizeof(struct unpacker));
}

void unpacker_free(struct unpacker *unpacker)
{
    if (unpacker)
        free(unpacker->arena);
    free(unpacker);
}

static const char *check_names(const Oomen__Names *names)
{
    for (size_t i = 0; i < names->n_texts; i++)
        if (strlen(names->texts[i]) > UNPACKER_MAX_NAME_BYTES)
            return "has a name of more than 1,024 bytes";
    for (size_t i = 0; i < names->n_sites; i++)
        if (names->sites[i]->n_frame_texts > UNPACKER_MAX_FRAMES)
            return "has a stack of more than 1,024 frames";
    return NULL;
}

const Oomen__Record *unpacker_unpack(struct unpacker *unpacker, const struct frame *frame)
{
    ProtobufCAllocator allocator = {arena_take, arena_keep, unpacker};
    const Oomen__Record *record;
    do {
        unpacker->used_bytes = 0;
        unpacker->is_exhausted = false;
        record = oomen__record__unpack(&allocator, frame->payload_bytes, frame->payload);
    } while (!record && unpacker->is_exhausted && grow(unpacker));

    const char *why = NULL;
    if (!record)
        why = unpacker->is_exhausted ? "takes more than 16 MB once unpacked" : "is malformed";
    else if (record->body_case == OOMEN__RECORD__BODY_NAMES)
        why = check_names(record->names);
    if (!why)
        return record;
    unpacker->refusal = why;
    return NULL;
}

const char *unpacker_refusal(const struct unpacker *unpacker)
{
    return unpacker->refusal;
}
