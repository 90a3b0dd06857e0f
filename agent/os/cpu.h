/* Everything that depends on the processor. Each architecture has one header, which defines the same names.
 * All of it is safe in any context, and none of it touches errno or other thread-local storage. */
#ifndef OOMEN_AGENT_OS_CPU_H
#define OOMEN_AGENT_OS_CPU_H

#include <stdatomic.h>
#include <stdint.h>
#include <ucontext.h>

typedef void cpu_task_fn(void *argument);

/* A system call that bypasses libc. Errors are negative. */
static inline int64_t cpu_syscall(int64_t number, const uintptr_t arguments[6]);
#define bare_syscall(number, ...) cpu_syscall(number, (const uintptr_t[6]){__VA_ARGS__})

/* Starts a task on another stack, in a function that must not return. Gives the task's id, or a negative error.
 * With CLONE_CHILD_CLEARTID, the kernel clears `alive` when the task ends. */
static inline int64_t cpu_clone(uint64_t flags, void *stack_top, _Atomic uint32_t *alive, cpu_task_fn *function,
                                void *argument);

/* Calls through an import slot as its library would, so that the loader binds a slot that is still lazy. */
static inline void cpu_call_import(uintptr_t slot, const uintptr_t arguments[3]);

struct cpu_fault {
    uintptr_t address, pc, sp, fp;
    uintptr_t link; /* 0 where a call leaves its return address on the stack */
};

/* In a signal's frame, the siginfo lies CPU_CONTEXT_TO_SIGINFO_BYTES from the context. */
static inline struct cpu_fault cpu_fault_of(const ucontext_t *context);

#if defined(__x86_64__)
#include "agent/os/cpu_x86_64.h"
#else
#error "oomen does not know this processor"
#endif

#endif
