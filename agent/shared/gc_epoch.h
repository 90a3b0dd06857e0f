/* How far the collector has come. The GC probe advances it, and any context may read it. */
#ifndef OOMEN_AGENT_SHARED_GC_EPOCH_H
#define OOMEN_AGENT_SHARED_GC_EPOCH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Changes at each start and end of a pause, so it is odd during one. Waiters are woken while there are gc_watchers. */
extern _Atomic uint32_t gc_pauses;
extern _Atomic uint32_t gc_watchers;

/* Each is described in struct gc_progress. */
struct gc_counts {
    _Atomic uint32_t cycles_started, cycles_ended, compactions, old_collections, thorough_collections, stalls;
};

extern struct gc_counts gc_counts;

struct gc_progress {
    uint32_t pauses;
    /* An object born when cycles_started was n has been tried once cycles_ended passes n. */
    uint32_t cycles_started, cycles_ended;
    uint32_t compactions;                  /* pauses that may have moved old objects */
    uint32_t old_collections;              /* completed, that could free old objects */
    uint32_t thorough_collections, stalls; /* as in a Snapshot */
};

/* These two come after the caller's earlier reads, so that they can vouch for them. On Arm a load of gc_pauses alone
 * could be served first. */
struct gc_progress gc_progress(void);
bool gc_has_paused_since(uint32_t pauses);

void gc_announce_pause(uint32_t steps);

#endif
