/* What the process's malloc says of itself. */
#ifndef OOMEN_AGENT_OS_ALLOCATOR_H
#define OOMEN_AGENT_OS_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

/* Once, before the others, which any thread may then call. It takes the loader's lock. */
void allocator_find(void);

/* Each may be UNKNOWN. */
struct allocator_usage {
    uint64_t used_bytes; /* from glibc, jemalloc and gperftools' tcmalloc */
    uint64_t kept_bytes; /* freed, and not given back to the kernel; only from glibc */
};

/* To count, an allocator locks each arena in turn, and glibc follows its free lists. Before 2.33 it counts in 32 bits,
 * so the process's size says whether that can be trusted. */
struct allocator_usage allocator_count(uint64_t anonymous_bytes);

/* Whether a library, by the name of its file, is or may be an allocator. */
bool allocator_is_library(const char *file_name);

#endif
