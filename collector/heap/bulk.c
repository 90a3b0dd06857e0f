#include "collector/heap/bulk.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20, OWN_MAPPING_BYTES = 256 << 10 };

struct block {
    size_t size_bytes;
    max_align_t items[];
};

static uint64_t limit = UINT64_MAX;
static uint64_t used_bytes;

void bulk_set_limit(uint64_t limit_bytes)
{
    limit = limit_bytes;
    /* Left to itself, glibc raises this threshold, and then keeps large blocks after they are freed. */
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
}

uint64_t bulk_limit_bytes(void)
{
    return limit;
}

static struct block *block_of(void *array)
{
    return array ? (struct block *)((char *)array - offsetof(struct block, items)) : NULL;
}

static bool is_allowed(size_t count, size_t each_bytes, size_t freed_bytes, size_t *size_bytes)
{
    return !__builtin_mul_overflow(count, each_bytes, size_bytes) && *size_bytes < SIZE_MAX / 2 &&
           used_bytes - freed_bytes + *size_bytes <= limit;
}

void *bulk_new(size_t count, size_t each_bytes)
{
    size_t size_bytes;
    struct block *block = is_allowed(count, each_bytes, 0, &size_bytes) ? calloc(1, sizeof *block + size_bytes) : NULL;
    if (!block)
        return NULL;
    used_bytes += block->size_bytes = size_bytes;
    /* These arrays are read in no order, so with small pages most of the time goes to finding them. */
    const size_t lead_bytes = HUGE_PAGE_BYTES - (uintptr_t)block % HUGE_PAGE_BYTES;
    if (size_bytes >= lead_bytes + HUGE_PAGE_BYTES)
        madvise((char *)block + lead_bytes, (size_bytes - lead_bytes) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                MADV_HUGEPAGE);
    return block->items;
}

void bulk_free(void *array)
{
    struct block *block = block_of(array);
    used_bytes -= block ? block->size_bytes : 0;
    free(block);
}

bool bulk_reserve(void *array_address, size_t count, size_t each_bytes)
{
    void *array;
    memcpy(&array, array_address, sizeof array);
    const size_t old_bytes = array ? block_of(array)->size_bytes : 0;
    size_t size_bytes;
    if (array && !__builtin_mul_overflow(count, each_bytes, &size_bytes) && size_bytes <= old_bytes)
        return true;
    struct block *block = is_allowed(count + count / 4 + 16, each_bytes, old_bytes, &size_bytes)
                              ? realloc(block_of(array), sizeof *block + size_bytes)
                              : NULL;
    if (!block)
        return false;
    used_bytes += size_bytes - old_bytes;
    block->size_bytes = size_bytes;
    array = block->items;
    memcpy(array_address, &array, sizeof array);
    return true;
}
