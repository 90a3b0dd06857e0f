/* The allocation that has just failed, which no interface reports. Needs HOTSPOT_FRAMES and HOTSPOT_OBJECTS. */
#ifndef OOMEN_AGENT_HOTSPOT_FAILED_ALLOCATION_H
#define OOMEN_AGENT_HOTSPOT_FAILED_ALLOCATION_H

#include "agent/hotspot/frames.h"

/* Searches the failing thread's native frames, which begin at stack_low, and failing that reads its bytecode. Adds the
 * class, and sets the size if that can be told. False if even the class cannot. */
bool failed_allocation_find(thread_ptr thread, uintptr_t stack_low, bool is_over_array_limit, struct name *class_name,
                            uint64_t *size_bytes);

/* On the VM thread, as it reports an error for another: finds that thread, and where its native frames begin.
 * In the helper process only. */
bool failed_allocation_find_thread(uintptr_t own_stack_low, const char *message, thread_ptr *thread,
                                   uintptr_t *stack_low);

#endif
