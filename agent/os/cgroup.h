/* The limits that cgroups of either version set on this process: for each, that of the tightest ancestor. */
#ifndef OOMEN_AGENT_OS_CGROUP_H
#define OOMEN_AGENT_OS_CGROUP_H

#include "agent/os/descriptor.h"

#include <stdbool.h>
#include <stdint.h>

/* The files stay open, so that reading needs no new descriptor. There are none where there is no limit. */
struct cgroup {
    bool is_v2;
    struct descriptor memory_limit, memory_usage, memory_stat;
    struct descriptor pids_limit, pids_usage;
    struct descriptor memory_high, members;
    struct descriptor swap_usage, swap_limit, swap_limit_usage; /* the last two are of the ancestor that limits swap */
    bool never_swaps;                                           /* for its own limit: its swappiness is 0 */
};

/* Each figure may be UNKNOWN. */
struct cgroup_usage {
    uint64_t limit_bytes;
    uint64_t used_bytes; /* by all its processes, without the page cache, which the kernel gives back before it kills */
    uint64_t task_limit, tasks;
    uint64_t anonymous_bytes, shared_bytes; /* parts of the use; the second is tmpfs and shared memory */
    bool is_throttled_first;                /* the limit is memory.high */
    uint64_t page_cache_bytes;
    uint64_t swapped_bytes;    /* besides the use */
    uint64_t swap_limit_bytes; /* the most that it may have there */
    bool never_swaps;
};

/* `process` is a folder with the files cgroup and mountinfo, such as /proc/self. The swappiness is the
 * machine's, or UNKNOWN if it has no swap. */
void cgroup_open(struct cgroup *cgroup, const char *process, uint64_t swappiness);
void cgroup_close(struct cgroup *cgroup);

struct cgroup_usage cgroup_read(struct cgroup *cgroup);

/* How much the group can have in swap, with what it has there now. The process's own share stands in for that where
 * the kernel does not count it by groups. */
uint64_t cgroup_swap_room_bytes(const struct cgroup_usage *usage, uint64_t own_swapped_bytes, uint64_t free_swap_bytes);

#endif
