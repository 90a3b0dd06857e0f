#include "collector/heap/id_map.h"

#include "collector/heap/bulk.h"

enum { FIRST_SLOTS = 64 };

static bool grow(struct id_map *map)
{
    const size_t slots = map->keys ? 2 * (map->mask + 1) : FIRST_SLOTS;
    struct id_map larger = {BULK_NEW(uint64_t, slots), BULK_NEW(uint32_t, slots), map->count, slots - 1};
    if (!larger.keys || !larger.values) {
        id_map_clear(&larger);
        return false;
    }
    for (size_t i = 0; map->keys && i <= map->mask; i++) {
        if (!map->values[i])
            continue;
        const size_t slot = id_map_slot(&larger, map->keys[i]);
        larger.keys[slot] = map->keys[i];
        larger.values[slot] = map->values[i];
    }
    id_map_clear(map);
    *map = larger;
    return true;
}

bool id_map_put(struct id_map *map, uint64_t key, uint32_t value)
{
    if (2 * map->count >= map->mask && !grow(map))
        return false;
    const size_t slot = id_map_slot(map, key);
    map->count += !map->values[slot];
    map->keys[slot] = key;
    map->values[slot] = value;
    return true;
}

void id_map_clear(struct id_map *map)
{
    bulk_free(map->keys);
    bulk_free(map->values);
    *map = (struct id_map){0};
}
