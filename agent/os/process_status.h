/* The kernel's own figures for this process. One thread at a time. */
#ifndef OOMEN_AGENT_OS_PROCESS_STATUS_H
#define OOMEN_AGENT_OS_PROCESS_STATUS_H

#include "agent/os/cgroup.h"

#include <stddef.h>

/* Each figure may be UNKNOWN. */
struct process_status {
    uint64_t resident_bytes, anonymous_bytes, shared_bytes, file_bytes; /* the last three make up the first */
    uint64_t address_bytes, address_limit_bytes;
    uint64_t threads, user_thread_limit, system_thread_limit;
    uint64_t mapping_limit;
    uint64_t available_bytes;                /* what the machine can still give without swapping */
    uint64_t swapped_bytes, free_swap_bytes; /* the process's and the machine's; never UNKNOWN */
};

/* False, with a note for the report, if /proc has nothing. */
bool process_status_read(struct process_status *status);

/* Only after a status has been read. */
struct cgroup_usage process_cgroup_read(void);

/* The pids in that cgroup, one a line, as far as they fit. */
void process_cgroup_members(char *text, size_t size_bytes);

#endif
