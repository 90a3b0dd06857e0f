/* Numbers objects from 1 in the order of their addresses, which are multiples of 8.
 *
 * It has a bit for each 8 bytes of those parts of the heap in which objects start, with running counts: about one
 * fortieth of the heap's size. An index starts as zeros. */
#ifndef OOMEN_COLLECTOR_HEAP_ADDRESS_INDEX_H
#define OOMEN_COLLECTOR_HEAP_ADDRESS_INDEX_H

#include "collector/heap/id_map.h"

enum { CHUNK_SHIFT = 16, CHUNK_WORDS = (1 << CHUNK_SHIFT) / 8 / 64 };

struct address_chunk {
    uint64_t key;
    struct __attribute__((packed)) {
        uint64_t bits;
        uint32_t before; /* objects at lower addresses */
    } words[CHUNK_WORDS];
};

struct address_index {
    struct id_map by_key; /* one more than the chunk's place */
    struct address_chunk *chunks;
    uint32_t chunk_count, latest_chunk;
    uint64_t count;
    uint64_t address_bits; /* of all addresses together */
};

enum address_result { ADDRESS_ADDED, ADDRESS_REPEATED, ADDRESS_UNSOUND, ADDRESS_NO_MEMORY };

enum address_result address_index_add(struct address_index *index, uint64_t address);

/* After the last address, and before the first look-up. False when out of memory. */
bool address_index_seal(struct address_index *index);
void address_index_clear(struct address_index *index);

/* 0 if no object is there. */
static inline uint32_t address_index_find(const struct address_index *index, uint64_t address)
{
    const uint32_t chunk = address && address % 8 == 0 ? id_map_get(&index->by_key, address >> CHUNK_SHIFT) : 0;
    if (!chunk)
        return 0;
    const uint64_t bits = index->chunks[chunk - 1].words[address / 8 / 64 % CHUNK_WORDS].bits
                          << (63 - address / 8 % 64);
    return bits >> 63U ? index->chunks[chunk - 1].words[address / 8 / 64 % CHUNK_WORDS].before +
                             (uint32_t)__builtin_popcountll(bits)
                       : 0;
}

/* How far the next object is; 0 if that is not near. */
uint32_t address_index_gap_bytes(const struct address_index *index, uint64_t address);

#endif
