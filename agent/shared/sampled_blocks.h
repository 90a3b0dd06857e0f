/* The sampled blocks of native memory, and threads, that have not been freed yet.
 *
 * A fixed table without locks, since every hooked free() looks into it: one cache line, of which most are empty.
 * Any thread, any context. */
#ifndef OOMEN_AGENT_SHARED_SAMPLED_BLOCKS_H
#define OOMEN_AGENT_SHARED_SAMPLED_BLOCKS_H

#include "agent/os/cpu.h"
#include "agent/shared/inbox.h"

enum { BLOCK_BUCKET_BITS = 13, BLOCK_BUCKET_SLOTS = 4 };

/* An entry is an address under a serial number, which tells it from a later block at the same address. */
extern _Atomic uintptr_t block_entries[1U << BLOCK_BUCKET_BITS][BLOCK_BUCKET_SLOTS];

/* How many of its slots a bucket has in use: small enough to stay in the cache. */
extern _Atomic uint8_t block_buckets_used[1U << BLOCK_BUCKET_BITS];

/* Without a serial number, or the tag that an allocator may put above an address. */
static inline uintptr_t block_address(uintptr_t entry)
{
    return entry & ((1ULL << CPU_ADDRESS_BITS) - 1);
}

static inline size_t blocks_bucket(uintptr_t address)
{
    return (address * 0x9e3779b97f4a7c15ULL) >> (64U - BLOCK_BUCKET_BITS);
}

void blocks_remove(uintptr_t address);

/* Call it before the memory is given back, for its address may be reused at once. */
static inline void blocks_note_free(const void *block)
{
    const uintptr_t address = block_address((uintptr_t)block);
    if (atomic_load_explicit(&block_buckets_used[blocks_bucket(address)], memory_order_relaxed))
        blocks_remove(address);
}

/* Tracks a block, and posts it as a sample that stands for `copies` of its kind. */
void blocks_post_sample(const void *block, Oomen__Area area, uint64_t stack_key, uint64_t size_bytes, float copies);

/* The recorder's side. */
bool blocks_is_held(uintptr_t entry);
void blocks_abandon(uintptr_t entry);

#endif
