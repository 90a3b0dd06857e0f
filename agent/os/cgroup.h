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
};

/* Each figure may be UNKNOWN. */
struct cgroup_usage {
    uint64_t limit_bytes;
    uint64_t used_bytes; /* by all its processes, without the page cache, which the kernel gives back before it kills */
    uint64_t task_limit, tasks;
    uint64_t anonymous_bytes, shared_bytes; /* parts of the use; the second is tmpfs and shared memory */
    bool is_throttled_first;                /* the limit is memory.high */
};

/* `process` is a folder with the files cgroup and mountinfo, such as /proc/self. */
void cgroup_open(struct cgroup *cgroup, const char *process);
void cgroup_close(struct cgroup *cgroup);

struct cgroup_usage cgroup_read(struct cgroup *cgroup);

#endif
