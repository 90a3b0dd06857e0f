#include "agent/recorder/keymap.h"

#include <stdlib.h>

static struct keymap_slot *slot_for(const struct keymap *map, uint64_t key)
{
    size_t at = (key >> 20U) & (map->capacity - 1);
    while (map->slots[at].key && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

void *keymap_get(const struct keymap *map, uint64_t key)
{
    return map->capacity ? slot_for(map, key)->value : NULL;
}

static bool grow(struct keymap *map)
{
    const size_t capacity = map->capacity ? 2 * map->capacity : 256;
    const struct keymap larger = {calloc(capacity, sizeof *map->slots), capacity, map->count};
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *slot_for(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

bool keymap_put(struct keymap *map, uint64_t key, void *value)
{
    if (4 * map->count >= 3 * map->capacity && !grow(map))
        return false;
    *slot_for(map, key) = (struct keymap_slot){key, value};
    map->count++;
    return true;
}

/* Starting at a gap, each entry that is lifted out and put back lands at or before its old place. */
void keymap_keep(struct keymap *map, bool (*passes)(void *value))
{
    size_t gap = 0;
    while (gap < map->capacity && map->slots[gap].key)
        gap++;
    for (size_t step = 1; step < map->capacity; step++) {
        struct keymap_slot *slot = &map->slots[(gap + step) & (map->capacity - 1)];
        const struct keymap_slot lifted = *slot;
        if (!lifted.key)
            continue;
        *slot = (struct keymap_slot){0};
        if (passes && passes(lifted.value))
            *slot_for(map, lifted.key) = lifted;
        else
            map->count--;
    }
}
