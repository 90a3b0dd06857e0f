/* Empties the ring through which the agent passes a live heap's outline into a nameless file, on a thread of its own.
 */
#ifndef OOMEN_COLLECTOR_HEAP_OUTLINE_DRAIN_H
#define OOMEN_COLLECTOR_HEAP_OUTLINE_DRAIN_H

#include "collector/host/attach.h"
#include "proto/outline.h"

#include <pthread.h>

struct outline_drain {
    struct attach_companion companion; /* for attach_agent */
    uint64_t limit_bytes;              /* of the outline, past which it is refused */
    bool wants_texts;

    /* Afterwards. */
    int fd; /* the caller's to close; -1 if there is none */
    bool is_whole, is_too_large;
    int error;
    uint32_t alignment_bytes, reference_bytes;

    struct outline_ring *ring;
    pthread_t thread;
    _Atomic bool is_ending;
};

void outline_drain_prepare(struct outline_drain *drain, uint64_t limit_bytes, bool wants_texts);

#endif
