/* Arrays whose size depends on a heap. Together they stay under one limit, so that no input makes `oomen` take more
 * memory than it was allowed. One thread only. */
#ifndef OOMEN_COLLECTOR_HEAP_BULK_H
#define OOMEN_COLLECTOR_HEAP_BULK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* There is no limit at first. */
void bulk_set_limit(uint64_t limit_bytes);
uint64_t bulk_limit_bytes(void);

/* Zeroed. NULL past the limit, or when out of memory. */
void *bulk_new(size_t count, size_t each_bytes);
void bulk_free(void *array);

/* Makes room for `count` items in *array, which starts as NULL. New items are not zeroed. On failure it is unchanged.
 */
bool bulk_reserve(void *array_address, size_t count, size_t each_bytes) __attribute__((warn_unused_result));

#define BULK_NEW(type, count) ((type *)bulk_new(count, sizeof(type)))

/* Evaluates to false if there is no room. */
#define BULK_APPEND(array, count, ...)                                                                                 \
    (bulk_reserve(&(array), (count) + 1ULL, sizeof *(array)) && ((array)[(count)++] = (__VA_ARGS__), true))

static inline uint64_t *bits_new(size_t count)
{
    return BULK_NEW(uint64_t, count / 64 + 1);
}

static inline bool bits_has(const uint64_t *bits, size_t index)
{
    return bits[index / 64] >> index % 64 & 1U;
}

static inline void bits_set(uint64_t *bits, size_t index)
{
    bits[index / 64] |= 1ULL << index % 64;
}

#endif
