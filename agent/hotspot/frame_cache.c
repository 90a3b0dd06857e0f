#include "agent/hotspot/frame_cache.h"

struct frame_cache_slot frame_cache[1U << FRAME_CACHE_BITS];

void frame_cache_add(uintptr_t pc, struct cached_frame frame)
{
    if (frame.code_offset >> FRAME_CACHE_OFFSET_BITS || frame.frame_words >> FRAME_CACHE_WORDS_BITS)
        return;
    const uint64_t value =
        (uint64_t)frame.compile_id << 32U | frame.code_offset << FRAME_CACHE_WORDS_BITS | frame.frame_words;
    struct frame_cache_slot *slot = frame_cache_slot(pc);
    atomic_store_explicit(&slot->value, value, memory_order_relaxed);
    atomic_store_explicit(&slot->value_xor_pc, value ^ pc, memory_order_relaxed);
}
