/* What the process's malloc says of itself. */
#ifndef OOMEN_AGENT_OS_ALLOCATOR_H
#define OOMEN_AGENT_OS_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

/* Before the others, which any thread may then call. It takes the loader's lock. */
void allocator_find(void);

/* Freed, and not given back to the kernel. UNKNOWN unless malloc is glibc's. To count, glibc locks each arena in turn
 * and follows its free lists. Before 2.33 it counts in 32 bits, so the process's size says whether that can be trusted.
 */
uint64_t allocator_kept_bytes(uint64_t anonymous_bytes);

/* Whether a library, by the name of its file, is or may be an allocator. */
bool allocator_is_library(const char *file_name);

#endif
