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

static inline struct cpu_fault cpu_fault_of(const ucontext_t *context);

/* A return address without the signature that pointer authentication puts in it. */
static inline uintptr_t cpu_plain_return_address(uintptr_t address);

/* Saves the registers that an unwinder needs, as they are in the calling function. */
static inline void cpu_capture_context(ucontext_t *context);

/* Each header also has these constants.
 *
 * CPU_ADDRESS_BITS                of an address that malloc may return, below any tag
 * CPU_CONTEXT_TO_SIGINFO_BYTES    in a signal's frame
 * CPU_JUMP_SLOT_RELOCATION        the ELF relocation of an import that is called
 * CPU_ADDRESS_RELOCATION          and of one whose address is taken
 * CPU_LIBUNWIND_PREFIX            of libunwind's names for unwinding the calling process
 * CPU_LIBUNWIND_IP_REGISTER       its number for a frame's address
 *
 * And these, in which HotSpot's ports differ.
 *
 * CPU_CALL_WRAPPER_SLOT           words from the frame pointer of a call into Java
 * CPU_INTERPRETER_PADDING_SLOTS   that an interpreted frame has before its locals' slot, from JDK 9
 * CPU_INTERPRETED_FRAMES_OVERLAP  a callee starts in the unused part of its caller's expression stack
 * CPU_ZGC_INVERTS_EPOCHS          generational ZGC clears one of four bits instead of setting it, and does not shift
 *                                 the address by it */
#if defined(__x86_64__)
#include "agent/os/cpu_x86_64.h"
#elif defined(__aarch64__)
#include "agent/os/cpu_aarch64.h"
#else
#error "oomen does not know this processor"
#endif

#endif
