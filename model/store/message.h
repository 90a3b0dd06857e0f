/* Ownership of protobuf messages. An owned message and all its parts come from malloc, as when it is unpacked. */
#ifndef OOMEN_MODEL_STORE_MESSAGE_H
#define OOMEN_MODEL_STORE_MESSAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An owned deep copy of any message. NULL when out of memory. */
void *message_copy(const void *message);
void message_free(void *message);

/* `field` is the address of a pointer to an owned message, which becomes a copy of `message`, or NULL for NULL.
 * False, with nothing changed, when out of memory. */
bool message_set(void *field, const void *message);

/* `list` is the address of a repeated message field, and `count` of its length. Returns the appended copy, or NULL
 * when out of memory. */
void *message_append(void *list, size_t *count, const void *message);

/* These take the repeated field itself. */
void message_remove(void *items, size_t *count, size_t index);
void message_truncate(void *items, size_t *count, size_t most);
void message_truncate_strings(char **strings, size_t *count, size_t most);

/* For a uint64 field: the nearest value that it can hold, and 0 for NAN. */
uint64_t message_uint(double value);

#endif
