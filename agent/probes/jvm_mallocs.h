/* Tells what the JVM takes a block for, by the functions of libjvm that are on the stack.
 *
 * HotSpot is built with frame pointers, so following them needs no unwinder and no lock, and is safe on a thread that
 * holds the JVM's. Without libjvm's symbol table nothing can be told. */
#ifndef OOMEN_AGENT_PROBES_JVM_MALLOCS_H
#define OOMEN_AGENT_PROBES_JVM_MALLOCS_H

#include "proto/native_kinds.h"

#include <stdint.h>

/* Once, before the other. It reads the symbol table, which takes milliseconds, and keeps under 200 KB. */
void jvm_mallocs_open(void);

/* `frame` is the frame pointer of a function that libjvm has called, on a stack that ends at `stack_high`. Any context.
 */
enum native_kind jvm_mallocs_kind(uintptr_t frame, uintptr_t stack_high);

#endif
