/* How much of one range of addresses, the Java heap, is resident or in swap: committed pages cost nothing until they
 * are touched. */
#ifndef OOMEN_AGENT_OS_RESIDENCY_H
#define OOMEN_AGENT_OS_RESIDENCY_H

#include <stdint.h>

/* Asks the kernel only when one of the two sizes has changed, and then only about the parts of the heap that were not
 * full already. UNKNOWN if the kernel will not say. One thread at a time. */
uint64_t residency_of_heap(uintptr_t low, uintptr_t high, uint64_t anonymous_bytes, uint64_t heap_committed_bytes);

#endif
