/* A hash table from 64-bit keys to numbers, in 24 to 48 bytes for each. A map starts as zeros. */
#ifndef OOMEN_COLLECTOR_HEAP_ID_MAP_H
#define OOMEN_COLLECTOR_HEAP_ID_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct id_map {
    uint64_t *keys;
    uint32_t *values; /* 0 in a free slot */
    size_t count, mask;
};

static inline size_t id_map_slot(const struct id_map *map, uint64_t key)
{
    size_t slot = (size_t)((key ^ key >> 29U) * 0x9e3779b97f4a7c15ULL >> 32U) & map->mask;
    while (map->values[slot] && map->keys[slot] != key)
        slot = (slot + 1) & map->mask;
    return slot;
}

/* 0 if the key is not there. */
static inline uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->count ? map->values[id_map_slot(map, key)] : 0;
}

/* The value is not 0. False when out of memory. */
bool id_map_put(struct id_map *map, uint64_t key, uint32_t value) __attribute__((warn_unused_result));
void id_map_clear(struct id_map *map);

#endif
