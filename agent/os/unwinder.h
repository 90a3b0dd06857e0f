/* Native frames, from libunwind if the machine has it. It is opened privately: in the global scope its symbols would
 * take over C++ exceptions, and crash the JVM. */
#ifndef OOMEN_AGENT_OS_UNWINDER_H
#define OOMEN_AGENT_OS_UNWINDER_H

#include <stddef.h>
#include <stdint.h>

/* Loads and warms it up, which can take tens of milliseconds. */
void unwinder_open(void);

/* The calling thread's frames from `caller`, a return address on its stack, down to Java code. Without libunwind, or
 * while another thread is unwinding, that is the caller alone. Not in a signal handler. */
size_t unwinder_frames(uintptr_t caller, uintptr_t *frames, size_t capacity);

#endif
