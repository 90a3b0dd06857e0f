/* Native frames, from libunwind if the machine has it. It is opened privately: in the global scope its symbols would
 * take over C++ exceptions, and crash the JVM. */
#ifndef OOMEN_AGENT_OS_UNWINDER_H
#define OOMEN_AGENT_OS_UNWINDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef bool code_test(uintptr_t address);

/* Loads and warms it up, which can take tens of milliseconds. Without a way to tell Java code, into which libunwind
 * would guess its way, it is not used. */
void unwinder_open(code_test *is_java_code);

/* The calling thread's frames from `caller`, a return address on its stack, down to Java code. Without libunwind, or
 * while another thread is unwinding, that is the caller alone. Not in a signal handler. */
size_t unwinder_frames(uintptr_t caller, uintptr_t *frames, size_t capacity);

#endif
