/* A map from well-mixed, non-zero 64-bit keys to pointers, at 16 bytes a slot. It grows, and is only ever emptied
 * whole. Zeroed memory is an empty map. */
#ifndef OOMEN_AGENT_RECORDER_KEYMAP_H
#define OOMEN_AGENT_RECORDER_KEYMAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct keymap {
    struct keymap_slot {
        uint64_t key;
        void *value;
    } * slots;
    size_t capacity, count;
};

void *keymap_get(const struct keymap *map, uint64_t key);

/* The key is not in the map yet. False when out of memory. */
bool keymap_put(struct keymap *map, uint64_t key, void *value);

/* Keeps the entries whose value passes the test. A NULL test keeps none. */
void keymap_keep(struct keymap *map, bool (*passes)(void *value));

#endif
