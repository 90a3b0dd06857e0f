#include "agent/os/residency.h"

#include "agent/os/clock.h"
#include "agent/os/notes.h"
#include "agent/os/system_files.h"

#include "agent/os/numbers.h"
#include <stdlib.h>
#include <unistd.h>

enum {
    CHUNK_PAGES = 4096,
    NOTICEABLE_BYTES = 256 * 1024,
    TIME_SHARE = 500,
};

static struct {
    uint16_t *pages; /* resident, per chunk */
    uint64_t anonymous_bytes, committed_bytes, resident_bytes;
    struct pace pace;
    struct descriptor page_map;
} heap = {.page_map.fd = -1};

/* mincore would be quicker, but systemd's @system-service kills a process that calls it. */
static bool count_resident(size_t first_page, size_t page_count, uint16_t *resident_count)
{
    enum { SWAPPED_BIT = 62 /* and above it, present */ };
    static uint64_t entries[CHUNK_PAGES];
    const size_t size_bytes = page_count * sizeof *entries;
    if (pread(heap.page_map.fd, entries, size_bytes, (off_t)(first_page * sizeof *entries)) != (ssize_t)size_bytes)
        return false;
    uint64_t count = 0;
    for (size_t i = 0; i < page_count; i++)
        count += entries[i] >> SWAPPED_BIT != 0;
    *resident_count = (uint16_t)count;
    return true;
}

static uint64_t give_up(void)
{
    notes_add("/proc/self/pagemap could not be read, so native memory cannot be told from the heap's.");
    descriptor_close(&heap.page_map);
    return UNKNOWN;
}

uint64_t residency_of_heap(uintptr_t low, uintptr_t high, uint64_t anonymous_bytes, uint64_t heap_committed_bytes)
{
    const bool is_fresh = !descriptor_check(&heap.page_map);
    if (is_fresh && (heap.page_map = system_file_keep("/proc/self", "pagemap")).fd < 0)
        return give_up();
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    const size_t page_count = (high - low) / page_bytes;
    const size_t chunk_count = (page_count + CHUNK_PAGES - 1) / CHUNK_PAGES;
    if (!heap.pages && !(heap.pages = calloc(chunk_count, sizeof *heap.pages)))
        return UNKNOWN;
    const uint64_t grown_bytes = excess(anonymous_bytes, heap.anonymous_bytes);
    const bool has_shrunk = is_fresh || excess(heap.anonymous_bytes, anonymous_bytes) >= NOTICEABLE_BYTES ||
                            heap_committed_bytes < heap.committed_bytes;
    if (!has_shrunk && grown_bytes < NOTICEABLE_BYTES)
        return heap.resident_bytes;
    /* Until a large heap can be asked again, growth is put down to it: a false native leak would be the worse error. */
    if (!pace_begin(&heap.pace, is_fresh))
        return least(heap.resident_bytes + grown_bytes, most(heap.resident_bytes, heap_committed_bytes));

    heap.resident_bytes = 0;
    for (size_t chunk = 0; chunk < chunk_count; chunk++) {
        const size_t first = chunk * CHUNK_PAGES;
        if ((has_shrunk || heap.pages[chunk] < CHUNK_PAGES) &&
            !count_resident(low / page_bytes + first, least(CHUNK_PAGES, page_count - first), &heap.pages[chunk]))
            return give_up();
        heap.resident_bytes += (uint64_t)heap.pages[chunk] * page_bytes;
    }
    heap.anonymous_bytes = anonymous_bytes;
    heap.committed_bytes = heap_committed_bytes;
    pace_end(&heap.pace, TIME_SHARE);
    return heap.resident_bytes;
}
