/* The latest readings that one thread takes and others use. Any context. */
#ifndef OOMEN_AGENT_SHARED_LATEST_H
#define OOMEN_AGENT_SHARED_LATEST_H

#include "proto/oomen.pb-c.h"
#include <stdatomic.h>

/* Each is UNKNOWN until it has been read, and where there is no limit. */
struct latest {
    _Atomic uint64_t process_limit_bytes, process_headroom_bytes, spare_threads;
    _Atomic uint64_t new_stack_bytes; /* of the latest thread, which the next one will probably ask for too */
    _Atomic uint64_t mean_stack_bytes, mean_stack_used_bytes;
    _Atomic uint64_t sampling_interval_bytes; /* 0 while there is no sampling */
    _Atomic Oomen__ThreadLimit thread_limit_kind;
};

extern struct latest latest;

#endif
