/* Remembers the compiled method at a return address, and the size of its frame. Any context.
 *
 * Finding them anew takes two cache misses, one after the other, before the next frame can be looked at. An entry is
 * only a guess: the method may have been freed since, so whoever uses it compares the compile id. */
#ifndef OOMEN_AGENT_HOTSPOT_FRAME_CACHE_H
#define OOMEN_AGENT_HOTSPOT_FRAME_CACHE_H
#include "agent/os/numbers.h"

#include <stdatomic.h>

struct cached_frame {
    uint32_t compile_id;
    uint32_t code_offset; /* of the address, from its blob */
    uint32_t frame_words; /* 0 if nothing is known */
};

enum { FRAME_CACHE_BITS = 12, FRAME_CACHE_WORDS_BITS = 12, FRAME_CACHE_OFFSET_BITS = 20 };

/* Threads write without a lock. Halves of two entries do not give back either's address. */
extern struct frame_cache_slot {
    _Atomic uint64_t value, value_xor_pc;
} frame_cache[1U << FRAME_CACHE_BITS];

static inline struct frame_cache_slot *frame_cache_slot(uintptr_t pc)
{
    return &frame_cache[pc * 0x9e3779b97f4a7c15ULL >> (64U - FRAME_CACHE_BITS)];
}

static inline struct cached_frame frame_cache_find(uintptr_t pc)
{
    const struct frame_cache_slot *slot = frame_cache_slot(pc);
    const uint64_t value = atomic_load_explicit(&slot->value, memory_order_relaxed);
    if ((atomic_load_explicit(&slot->value_xor_pc, memory_order_relaxed) ^ value) != pc)
        return (struct cached_frame){0};
    return (struct cached_frame){(uint32_t)(value >> 32U), (uint32_t)value >> FRAME_CACHE_WORDS_BITS,
                                 (uint32_t)value % (1U << FRAME_CACHE_WORDS_BITS)};
}

void frame_cache_add(uintptr_t pc, struct cached_frame frame);

#endif
