#include "agent/probes/headers.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/shared/sample_slots.h"

enum { HEADERS_MAX = 1024, SPACING_MS = 1000 };

static void count_header(Oomen__Headers *headers, uintptr_t object)
{
    /* A humongous object is tracked by its address, and this very pause may have freed it. */
    const struct span span = gc_traits.colours_references ? (struct span){0} : spaces_span_at(object);
    struct header header;
    if ((!gc_traits.colours_references && object >= span.top) || !header_read(object, &header))
        return;
    headers->sampled++;
    headers->hashed += header.hash != 0;
    headers->locked += header.locked;
    headers->inflated += header.inflated;
    if (header.age >= 0)
        headers->ages[header.age]++;
    headers->in_eden += span.kind == OOMEN__REGION_KIND__REGION_EDEN;
    headers->in_survivor += span.kind == OOMEN__REGION_KIND__REGION_SURVIVOR;
    headers->in_old += span.kind >= OOMEN__REGION_KIND__REGION_OLD;
}

void headers_sample(bool is_urged)
{
    static uint64_t next_us;
    static uintptr_t objects[HEADERS_MAX];
    const size_t extent = sample_slots_heap_extent();
    if (extent == 0 || !hotspot_has(HOTSPOT_OBJECTS) || (!is_urged && clock_us() < next_us))
        return;
    size_t count = 0;
    const size_t stride = (extent + HEADERS_MAX - 1) / HEADERS_MAX;
    for (size_t slot = 0; slot < extent; slot += stride) {
        objects[count] = sample_slots_object(sample_slots_occupant(slot));
        __builtin_prefetch((const void *)objects[count]);
        count += objects[count] != 0;
    }
    /* ZGC may have made every handle stale just now. Its next pause will do. */
    if (count == 0 && gc_traits.colours_references)
        return;
    next_us = clock_us() + MS_US(SPACING_MS);

    uint32_t ages[HEADER_AGES] = {0};
    Oomen__Headers headers = OOMEN__HEADERS__INIT;
    headers.ages = ages;
    for (size_t i = 0; i < count; i++)
        count_header(&headers, objects[i]);
    const bool has_generations = gc_traits.headers_have_ages;
    headers.n_ages = has_generations ? HEADER_AGES : 0;
    headers.has_sampled = headers.has_hashed = headers.has_locked = headers.has_inflated = 1;
    headers.has_in_eden = headers.has_in_survivor = headers.has_in_old = has_generations;
    INBOX_RECORD(headers, HEADERS, &headers);
}
