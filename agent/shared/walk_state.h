/* What other threads need to know of the walks that are under way, and how they end them. */
#ifndef OOMEN_AGENT_SHARED_WALK_STATE_H
#define OOMEN_AGENT_SHARED_WALK_STATE_H

#include <stdatomic.h>
#include <stdint.h>

struct walk_state {
    _Atomic uint32_t cancellations; /* raising it ends the walks that are running beside the application */
    _Atomic uint32_t open_count;    /* of walks whose tables are still in memory */
    _Atomic uint32_t spoiled_in_a_row;
    _Atomic uint64_t last_ended_us, last_whole_us, first_spoiled_us;
};

extern struct walk_state walk_state;

#endif
