/* What a walk hands to the recorder. */
#ifndef OOMEN_AGENT_HEAP_WALK_RESULT_H
#define OOMEN_AGENT_HEAP_WALK_RESULT_H

#include "agent/shared/sample_slots.h"

enum { HOLDER_SITES_MAX = 8 };

/* What the walk found of the tracked sample in one slot. */
struct sighting {
    uintptr_t occupant;
    enum reach reach;
    uint32_t node;
    uint64_t node_bytes;   /* of all objects of its class on its path; 0 unless the walk can vouch for that */
    Oomen__Holder *holder; /* NULL if its node is too small to be listed */
};

struct walk_result {
    Oomen__Walk walk;
    uint64_t began_us;
    struct sighting *sightings;
    size_t sighting_count;
};

#endif
