/* 64-bit Arm. Only cpu.h includes this, and it says what each name means. */
#ifndef OOMEN_AGENT_OS_CPU_AARCH64_H
#define OOMEN_AGENT_OS_CPU_AARCH64_H

#include <elf.h>
#include <sys/syscall.h>

#define CPU_LIBUNWIND_PREFIX "_ULaarch64_"

enum {
    CPU_ADDRESS_BITS = 52,
    CPU_CONTEXT_TO_SIGINFO_BYTES = -128,
    CPU_JUMP_SLOT_RELOCATION = R_AARCH64_JUMP_SLOT,
    CPU_ADDRESS_RELOCATION = R_AARCH64_GLOB_DAT,
    CPU_LIBUNWIND_IP_REGISTER = 30,
    CPU_CALL_WRAPPER_SLOT = -8,
    CPU_INTERPRETER_PADDING_SLOTS = 1,
    CPU_INTERPRETED_FRAMES_OVERLAP = 1,
    CPU_ZGC_INVERTS_EPOCHS = 1,
};

static inline int64_t cpu_syscall(int64_t number, const uintptr_t arguments[6])
{
    const uintptr_t a = arguments[0], b = arguments[1], c = arguments[2];
    const uintptr_t d = arguments[3], e = arguments[4], f = arguments[5];
    register int64_t x8 __asm__("x8") = number;
    register uintptr_t x0 __asm__("x0") = a;
    register uintptr_t x1 __asm__("x1") = b;
    register uintptr_t x2 __asm__("x2") = c;
    register uintptr_t x3 __asm__("x3") = d;
    register uintptr_t x4 __asm__("x4") = e;
    register uintptr_t x5 __asm__("x5") = f;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory", "cc");
    return (int64_t)x0;
}

static inline int64_t cpu_clone(uint64_t flags, void *stack_top, _Atomic uint32_t *alive, cpu_task_fn *function,
                                void *argument)
{
    register int64_t x8 __asm__("x8") = SYS_clone;
    register uint64_t x0 __asm__("x0") = flags;
    register void *x1 __asm__("x1") = stack_top;
    register _Atomic uint32_t *x4 __asm__("x4") = alive;
    register cpu_task_fn *x5 __asm__("x5") = function;
    register void *x6 __asm__("x6") = argument;
    __asm__ volatile("svc 0\n\t"
                     "cbnz x0, 1f\n\t"
                     "mov x0, x6\n\t"
                     "mov x29, xzr\n\t"
                     "blr x5\n\t"
                     "brk 0\n"
                     "1:"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x4), "r"(x5), "r"(x6)
                     : "memory", "cc");
    return (int64_t)x0;
}

/* Every lazy slot leads to the same code, which learns from x16 which slot it was. C cannot set that register for a
 * call, so the call is made by hand, giving up all that a callee may change. */
static inline void cpu_call_import(uintptr_t slot, const uintptr_t arguments[3])
{
    const uintptr_t a = arguments[0], b = arguments[1], c = arguments[2];
    register uintptr_t x0 __asm__("x0") = a;
    register uintptr_t x1 __asm__("x1") = b;
    register uintptr_t x2 __asm__("x2") = c;
    register uintptr_t x16 __asm__("x16") = slot;
    __asm__ volatile("ldr x17, [x16]\n\t"
                     "blr x17"
                     : "+r"(x0), "+r"(x1), "+r"(x2), "+r"(x16)
                     :
                     : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x17", "x18",
                       "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v16", "v17", "v18", "v19", "v20", "v21",
                       "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31", "memory", "cc");
}

/* The instruction is xpaclri, which does nothing on a processor without pointer authentication. */
static inline uintptr_t cpu_plain_return_address(uintptr_t address)
{
    register uintptr_t x30 __asm__("x30") = address;
    __asm__("hint 7" : "+r"(x30));
    return x30;
}

static inline struct cpu_fault cpu_fault_of(const ucontext_t *context)
{
    const mcontext_t *saved = &context->uc_mcontext;
    return (struct cpu_fault){saved->fault_address, saved->pc, saved->sp, saved->regs[29],
                              cpu_plain_return_address(saved->regs[30])};
}

/* sp and pc follow x30 in the context. */
static inline __attribute__((always_inline)) void cpu_capture_context(ucontext_t *context)
{
    __asm__ volatile("stp x19, x20, [%0]\n\t"
                     "stp x21, x22, [%0, 16]\n\t"
                     "stp x23, x24, [%0, 32]\n\t"
                     "stp x25, x26, [%0, 48]\n\t"
                     "stp x27, x28, [%0, 64]\n\t"
                     "stp x29, x30, [%0, 80]\n\t"
                     "mov x16, sp\n\t"
                     "adr x17, .\n\t"
                     "stp x16, x17, [%0, 96]"
                     :
                     : "r"(&context->uc_mcontext.regs[19])
                     : "x16", "x17", "memory");
}

#endif
