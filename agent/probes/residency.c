#include "agent/probes/residency.h"

#include "agent/base/clock.h"
#include "agent/hotspot/spaces.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE_BYTES = 4096,
    CHUNK_PAGES = 4096,
    NOTICEABLE_BYTES = 256 * 1024,
    TIME_SHARE = 500,
};

static struct {
    uint16_t *pages; /* resident, per chunk */
    uint64_t anonymous_bytes, committed_bytes, resident_bytes;
    struct pace pace;
} heap;

static uint16_t count_resident(uintptr_t start, size_t page_count)
{
    uint64_t flags[CHUNK_PAGES / 8] = {0}; /* a byte for each page, whose low bit says */
    if (mincore((void *)start, page_count * PAGE_BYTES, (uint8_t *)flags) != 0)
        return 0;
    const uint64_t low_bits = UINT64_MAX / UINT8_MAX;
    uint64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        count += (flags[i] & low_bits) * low_bits >> 56U;
    return (uint16_t)count;
}

uint64_t residency_of_heap(uint64_t anonymous_bytes, uint64_t heap_committed_bytes)
{
    const size_t page_count = (heap_shape.high - heap_shape.low) / PAGE_BYTES;
    const size_t chunk_count = (page_count + CHUNK_PAGES - 1) / CHUNK_PAGES;
    if (!heap.pages && !(heap.pages = calloc(chunk_count, sizeof *heap.pages)))
        return UNKNOWN;
    const uint64_t grown_bytes = excess(anonymous_bytes, heap.anonymous_bytes);
    const bool has_shrunk = excess(heap.anonymous_bytes, anonymous_bytes) >= NOTICEABLE_BYTES ||
                            heap_committed_bytes < heap.committed_bytes;
    if (!has_shrunk && grown_bytes < NOTICEABLE_BYTES)
        return heap.resident_bytes;
    /* Until a large heap can be asked again, growth is put down to it: a false native leak would be the worse error. */
    if (!pace_begin(&heap.pace, false))
        return least(heap.resident_bytes + grown_bytes, most(heap.resident_bytes, heap_committed_bytes));

    heap.resident_bytes = 0;
    for (size_t chunk = 0; chunk < chunk_count; chunk++) {
        const size_t first = chunk * CHUNK_PAGES;
        if (has_shrunk || heap.pages[chunk] < CHUNK_PAGES)
            heap.pages[chunk] =
                count_resident(heap_shape.low + first * PAGE_BYTES, least(CHUNK_PAGES, page_count - first));
        heap.resident_bytes += (uint64_t)heap.pages[chunk] * PAGE_BYTES;
    }
    heap.anonymous_bytes = anonymous_bytes;
    heap.committed_bytes = heap_committed_bytes;
    pace_end(&heap.pace, TIME_SHARE);
    return heap.resident_bytes;
}
