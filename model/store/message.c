#include "model/store/message.h"

#include <math.h>
#include <protobuf-c/protobuf-c.h>
#include <stdlib.h>
#include <string.h>

/* Pointers to messages are moved with memcpy throughout: their real types differ from void *. */

void *message_copy(const void *message)
{
    const ProtobufCMessage *original = message;
    uint8_t *packed = malloc(protobuf_c_message_get_packed_size(original) + 1);
    if (!packed) {
        return NULL;
    }
    const size_t size_bytes = protobuf_c_message_pack(original, packed);
    void *copy = protobuf_c_message_unpack(original->descriptor, NULL, size_bytes, packed);
    free(packed);
    return copy;
}

void message_free(void *message)
{
    protobuf_c_message_free_unpacked(message, NULL);
}

static void free_pointee(const void *field)
{
    void *message = NULL;
    memcpy(&message, field, sizeof message);
    message_free(message);
}

bool message_set(void *field, const void *message)
{
    void *copy = message ? message_copy(message) : NULL;
    if (message && !copy) {
        return false;
    }
    free_pointee(field);
    memcpy(field, &copy, sizeof copy);
    return true;
}

void *message_append(void *list, size_t *count, const void *message)
{
    void **items = NULL;
    memcpy(&items, list, sizeof items);
    items = realloc(items, (*count + 1) * sizeof *items);
    if (!items) {
        return NULL;
    }
    memcpy(list, &items, sizeof items);
    void *copy = message_copy(message);
    if (copy) {
        memcpy(items + (*count)++, &copy, sizeof copy);
    }
    return copy;
}

void message_remove(void *items, size_t *count, size_t index)
{
    char *item = (char *)items + index * sizeof(void *);
    free_pointee(item);
    memmove(item, item + sizeof(void *), (--*count - index) * sizeof(void *));
}

void message_truncate(void *items, size_t *count, size_t most)
{
    while (*count > most) {
        message_remove(items, count, *count - 1);
    }
}

void message_truncate_strings(char **strings, size_t *count, size_t most)
{
    while (*count > most) {
        free(strings[--*count]);
    }
}

uint64_t message_uint(double value)
{
    return (uint64_t)fmin(fmax(round(value), 0), 0x1p62);
}
