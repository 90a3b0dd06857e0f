#include "collector/heap/address_index.h"

#include "collector/heap/bulk.h"

#include <stdlib.h>

/* A chunk takes 1.5 KB. Only a made-up heap has millions of them with an object or two in each. */
enum { FREE_CHUNKS = 1 << 17, LEAST_OBJECTS_IN_A_CHUNK = 2 };

enum address_result address_index_add(struct address_index *index, uint64_t address)
{
    if (address == 0 || address % 8 != 0)
        return ADDRESS_UNSOUND;
    const uint64_t key = address >> CHUNK_SHIFT;
    if (!index->latest_chunk || index->chunks[index->latest_chunk - 1].key != key)
        index->latest_chunk = id_map_get(&index->by_key, key);
    if (!index->latest_chunk) {
        if (index->chunk_count > FREE_CHUNKS + index->count / LEAST_OBJECTS_IN_A_CHUNK)
            return ADDRESS_UNSOUND;
        if (!BULK_APPEND(index->chunks, index->chunk_count, (struct address_chunk){key}) ||
            !id_map_put(&index->by_key, key, index->chunk_count))
            return ADDRESS_NO_MEMORY;
        index->latest_chunk = index->chunk_count;
    }
    struct address_chunk *chunk = &index->chunks[index->latest_chunk - 1];
    const uint64_t bit = 1ULL << address / 8 % 64;
    if (chunk->words[address / 8 / 64 % CHUNK_WORDS].bits & bit)
        return ADDRESS_REPEATED;
    chunk->words[address / 8 / 64 % CHUNK_WORDS].bits |= bit;
    index->address_bits |= address;
    index->count++;
    return ADDRESS_ADDED;
}

static int ascending(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) - (*(const uint64_t *)left < *(const uint64_t *)right);
}

bool address_index_seal(struct address_index *index)
{
    uint64_t *keys = BULK_NEW(uint64_t, index->chunk_count);
    if (!keys)
        return false;
    for (uint32_t i = 0; i < index->chunk_count; i++)
        keys[i] = index->chunks[i].key;
    qsort(keys, index->chunk_count, sizeof *keys, ascending);
    uint32_t before = 0;
    for (uint32_t i = 0; i < index->chunk_count; i++) {
        struct address_chunk *chunk = &index->chunks[id_map_get(&index->by_key, keys[i]) - 1];
        for (size_t word = 0; word < CHUNK_WORDS; word++) {
            chunk->words[word].before = before;
            before += (uint32_t)__builtin_popcountll(chunk->words[word].bits);
        }
    }
    bulk_free(keys);
    return true;
}

void address_index_clear(struct address_index *index)
{
    id_map_clear(&index->by_key);
    bulk_free(index->chunks);
    *index = (struct address_index){0};
}

uint32_t address_index_gap_bytes(const struct address_index *index, uint64_t address)
{
    const uint32_t chunk = id_map_get(&index->by_key, address >> CHUNK_SHIFT);
    const uint32_t first = address / 8 % (CHUNK_WORDS * 64ULL);
    for (uint32_t at = first + 1; chunk && at / 64 < CHUNK_WORDS; at += 64 - at % 64) {
        const uint64_t later = index->chunks[chunk - 1].words[at / 64].bits >> at % 64;
        if (later)
            return 8 * (at + (uint32_t)__builtin_ctzll(later) - first);
    }
    return 0;
}
