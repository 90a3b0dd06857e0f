#include "agent/shared/gc_epoch.h"

#include "agent/os/clock.h"

_Atomic uint32_t gc_pauses;
_Atomic uint32_t gc_watchers;
struct gc_counts gc_counts;

struct gc_progress gc_progress(void)
{
    atomic_thread_fence(memory_order_acquire);
    return (struct gc_progress){gc_pauses,
                                gc_counts.cycles_started,
                                gc_counts.cycles_ended,
                                gc_counts.compactions,
                                gc_counts.old_collections,
                                gc_counts.thorough_collections,
                                gc_counts.stalls};
}

bool gc_has_paused_since(uint32_t pauses)
{
    return gc_progress().pauses != pauses;
}

void gc_announce_pause(uint32_t steps)
{
    gc_pauses += steps;
    if (gc_watchers)
        wake_all(&gc_pauses);
}
