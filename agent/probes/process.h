/* The process as the kernel sees it: resident memory, address space and threads, each against its limit.
 * One thread at a time, unless a function says otherwise. */
#ifndef OOMEN_AGENT_PROBES_PROCESS_H
#define OOMEN_AGENT_PROBES_PROCESS_H

#include "proto/oomen.pb-c.h"

#include <stdint.h>

/* Each figure may be UNKNOWN. */
struct process_usage {
    uint64_t resident_bytes;                    /* as whatever enforces the limit counts it, so with what is in swap */
    uint64_t limit_bytes;                       /* the nearest one, less what else counts against it */
    uint64_t anonymous_bytes;                   /* resident or in swap, with no file behind it */
    uint64_t set_limit_bytes, swap_limit_bytes; /* the whole limit, in its parts; the second only for a cgroup */
    uint64_t swapped_bytes, page_cache_bytes;   /* of all that counts against it */
    uint64_t heap_resident_bytes;
    uint64_t address_bytes, address_limit_bytes;
    uint64_t threads, thread_limit;
    uint64_t mapping_limit;
    uint64_t others_bytes, tmpfs_bytes, other_process_bytes; /* only under a cgroup's limit; the first has the others */
    Oomen__ThreadLimit thread_limit_kind;
    Oomen__LimitKind limit_kind; /* if there is a limit */
};

struct process_usage process_read(uint64_t heap_committed_bytes);

#endif
