#include "agent/shared/sampled_blocks.h"

#include "agent/os/clock.h"

_Alignas(64) _Atomic uintptr_t block_entries[1U << BLOCK_BUCKET_BITS][BLOCK_BUCKET_SLOTS];
_Atomic uint8_t block_buckets_used[1U << BLOCK_BUCKET_BITS];

/* Empties the slots whose entry, under the mask, is the one wanted. */
static void remove_matching(uintptr_t wanted, uintptr_t mask)
{
    const size_t bucket = blocks_bucket(block_address(wanted));
    for (size_t slot = 0; slot < BLOCK_BUCKET_SLOTS; slot++) {
        uintptr_t entry = atomic_load_explicit(&block_entries[bucket][slot], memory_order_relaxed);
        if ((entry & mask) == wanted && entry &&
            atomic_compare_exchange_strong(&block_entries[bucket][slot], &entry, 0))
            block_buckets_used[bucket]--;
    }
}

void blocks_remove(uintptr_t address)
{
    remove_matching(address, block_address(UINTPTR_MAX));
}

void blocks_abandon(uintptr_t entry)
{
    remove_matching(entry, UINTPTR_MAX);
}

bool blocks_is_held(uintptr_t entry)
{
    for (size_t slot = 0; slot < BLOCK_BUCKET_SLOTS; slot++)
        if (block_entries[blocks_bucket(block_address(entry))][slot] == entry)
            return true;
    return false;
}

/* 0 if the bucket is full, which a table that is at most a third full makes rare. */
static uintptr_t add(uintptr_t address)
{
    static _Atomic uintptr_t serial;
    blocks_remove(address); /* an earlier block there was freed by code that has no hook */
    const uintptr_t entry = ++serial << CPU_ADDRESS_BITS | address;
    const size_t bucket = blocks_bucket(address);
    for (size_t slot = 0; slot < BLOCK_BUCKET_SLOTS; slot++) {
        uintptr_t empty = 0;
        if (atomic_compare_exchange_strong(&block_entries[bucket][slot], &empty, entry)) {
            block_buckets_used[bucket]++;
            return entry;
        }
    }
    return 0;
}

void blocks_post_sample(const void *block, Oomen__Area area, uint64_t stack_key, uint64_t size_bytes, float copies)
{
    const uintptr_t entry = add(block_address((uintptr_t)block));
    const struct sample_message sample = {stack_key, size_bytes, copies,    copies, entry ? HANDLE_BLOCK : HANDLE_NONE,
                                          area,      entry,      clock_us()};
    if (!inbox_post_copy(MESSAGE_SAMPLE, &sample, sizeof sample) && entry)
        blocks_abandon(entry);
}
