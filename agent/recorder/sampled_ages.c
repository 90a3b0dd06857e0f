#include "agent/recorder/sampled_ages.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/os/helper_process.h"
#include "agent/recorder/live_samples.h"
#include "agent/shared/gc_epoch.h"
#include <string.h>

enum { SPACING_MS = 1000 };

static void add_up(void *argument)
{
    uint64_t *bytes = argument;
    for (size_t slot = 0; slot < sample_slots_heap_extent(); slot++) {
        const uintptr_t object = sample_slots_object(sample_slots_occupant(slot));
        struct header header;
        if (spaces_span_at(object).kind == OOMEN__REGION_KIND__REGION_SURVIVOR && header_read(object, &header) &&
            header.age >= 0)
            bytes[header.age] += (uint64_t)live_samples_weight(slot);
    }
}

bool sampled_ages_read(uint64_t bytes[HEADER_AGES], bool is_urged)
{
    static uint64_t last_bytes[HEADER_AGES];
    static uint64_t next_us;
    const uint32_t pauses = gc_pauses;
    uint64_t fresh_bytes[HEADER_AGES] = {0};
    if ((is_urged || clock_us() >= next_us) && hotspot_has(HOTSPOT_OBJECTS) && sample_slots_heap_extent() > 0 &&
        pauses % 2 == 0 && helper_run(add_up, fresh_bytes) && !gc_has_paused_since(pauses)) {
        memcpy(last_bytes, fresh_bytes, sizeof last_bytes);
        next_us = clock_us() + MS_US(SPACING_MS);
    }
    memcpy(bytes, last_bytes, sizeof last_bytes);
    return next_us != 0;
}
