#include "agent/probes/humongous.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/objects.h"
#include "agent/os/arena.h"

#include <stdatomic.h>

/* What became of the object that started in a region. */
struct fate {
    _Atomic uint32_t vacated_at;
    _Atomic uint32_t moved_at, arrived_at; /* the move is that of an object which was here between the two */
    _Atomic uint32_t moved_to;
};

struct resident {
    uint64_t shape; /* of its class and length */
    uint32_t region;
    uint32_t arrived_at; /* no earlier than this */
    bool is_matched;
};

static struct fate *fates;
static struct {
    struct resident *residents;
    size_t count;
} before, now;

bool humongous_open(void)
{
    struct arena arena;
    const size_t regions = heap_shape.span_count;
    if (!gc_traits.frees_humongous_early ||
        !arena_open(&arena, (regions + 1) * (sizeof(struct fate) + 2 * sizeof(struct resident))))
        return false;
    before.residents = ARENA_ARRAY(&arena, struct resident, regions);
    now.residents = ARENA_ARRAY(&arena, struct resident, regions);
    fates = ARENA_ARRAY(&arena, struct fate, regions);
    return true;
}

static bool starts_object(const struct span *span)
{
    return span->kind == OOMEN__REGION_KIND__REGION_HUMONGOUS && !span->continues;
}

void humongous_note_region(void *pauses, size_t index, const struct span *span)
{
    if (!starts_object(span))
        atomic_store_explicit(&fates[index].vacated_at, *(const uint32_t *)pauses, memory_order_relaxed);
}

static void list_residents(void)
{
    now.count = 0;
    for (uint32_t region = 0; region < heap_shape.span_count; region++) {
        const struct span span = spaces_span(region);
        if (starts_object(&span))
            now.residents[now.count++] = (struct resident){
                hash_pair(object_class(&object_format, span.bottom), array_length(&object_format, span.bottom)),
                region};
    }
}

/* The first unmatched resident of the same shape, or NULL. Nothing moves up. */
static struct resident *find_moved(const struct resident *old, size_t first_unmatched)
{
    for (size_t i = first_unmatched; i < now.count && now.residents[i].region <= old->region; i++)
        if (!now.residents[i].is_matched && now.residents[i].shape == old->shape)
            return &now.residents[i];
    return NULL;
}

static void note_moves(uint32_t pauses)
{
    size_t first_unmatched = 0;
    for (const struct resident *old = before.residents; old < before.residents + before.count; old++) {
        while (first_unmatched < now.count && now.residents[first_unmatched].is_matched)
            first_unmatched++;
        struct resident *moved = find_moved(old, first_unmatched);
        struct fate *fate = &fates[old->region];
        if (moved)
            moved->is_matched = true;
        if (moved && moved->region != old->region) {
            fate->moved_to = moved->region;
            fate->arrived_at = old->arrived_at;
            fate->moved_at = pauses;
        }
        if (!moved || moved->region != old->region)
            fate->vacated_at = pauses;
    }
}

void humongous_note_full_collection(uint32_t pauses, bool is_repeat)
{
    if (!fates || !hotspot_has(HOTSPOT_OBJECTS))
        return;
    struct resident *spare = before.residents;
    before = now;
    now.residents = spare;
    list_residents();
    if (is_repeat)
        note_moves(pauses);
    for (size_t i = 0; i < now.count; i++)
        now.residents[i].arrived_at = fates[now.residents[i].region].vacated_at;
}

static bool is_after(uint32_t pauses, uint32_t other_pauses)
{
    return (int32_t)(pauses - other_pauses) > 0;
}

uintptr_t humongous_follow(uintptr_t address, uint32_t pauses)
{
    if (!fates)
        return 0;
    const struct fate *fate = &fates[(address - heap_shape.low) / heap_shape.region_bytes];
    if (is_after(fate->moved_at, pauses) && !is_after(fate->arrived_at, pauses))
        return humongous_follow(heap_shape.low + fate->moved_to * heap_shape.region_bytes, fate->moved_at);
    return is_after(fate->vacated_at, pauses) ? 0 : address;
}
