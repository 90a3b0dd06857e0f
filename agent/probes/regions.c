#include "agent/probes/regions.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"

#include <stdlib.h>

enum {
    FILL_STEPS = 128, /* occupancy is rounded up to a step, so that full regions form runs */
    TRACE_BYTES_PER_S = 300,
};

static struct {
    Oomen__Regions regions;
    uint64_t hash, written_hash, next_us;
} map = {OOMEN__REGIONS__INIT};

static void add_region(void *unused, size_t index, const struct span *span)
{
    (void)unused;
    (void)index;
    Oomen__Regions *regions = &map.regions;
    const uint32_t used_bytes = (uint32_t)rounded_up(span->top - span->bottom, heap_shape.region_bytes / FILL_STEPS);
    const size_t runs = regions->n_kinds;
    map.hash = hash_pair(map.hash + span->kind, used_bytes);
    if (runs > 0 && regions->kinds[runs - 1] == span->kind && regions->used_bytes[runs - 1] == used_bytes) {
        regions->run_lengths[runs - 1]++;
        return;
    }
    regions->run_lengths[runs] = 1;
    regions->kinds[runs] = span->kind;
    regions->used_bytes[runs] = used_bytes;
    regions->n_run_lengths = regions->n_kinds = regions->n_used_bytes = runs + 1;
}

Oomen__Regions *regions_read(bool is_urged)
{
    Oomen__Regions *regions = &map.regions;
    if (!hotspot_has(HOTSPOT_SPACES) || !heap_shape.region_bytes || (!is_urged && clock_us() < map.next_us))
        return NULL;
    if (!regions->kinds) {
        regions->kinds = calloc(3 * heap_shape.span_count, sizeof *regions->kinds);
        if (!regions->kinds)
            return NULL;
        regions->run_lengths = regions->kinds + heap_shape.span_count;
        regions->used_bytes = regions->run_lengths + heap_shape.span_count;
    }
    regions->n_kinds = map.hash = 0;
    spaces_usage(add_region, NULL);
    if (map.hash == map.written_hash)
        return NULL;
    map.written_hash = map.hash;
    map.next_us = clock_us() + SECONDS_US(oomen__regions__get_packed_size(regions)) / TRACE_BYTES_PER_S;
    return regions;
}
