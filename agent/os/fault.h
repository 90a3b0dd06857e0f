/* Finds the fault that someone else's signal handler is handling, from a function that the handler has called. */
#ifndef OOMEN_AGENT_OS_FAULT_H
#define OOMEN_AGENT_OS_FAULT_H

#include "agent/os/cpu.h"
#include <stdbool.h>

/* Searches the calling thread's stack, which ends at stack_high, for a fault at an address in [low, high). */
bool fault_find(uintptr_t low, uintptr_t high, uintptr_t stack_high, struct cpu_fault *fault);

#endif
