/* x86-64. Only cpu.h includes this, and it says what each name means. */
#ifndef OOMEN_AGENT_OS_CPU_X86_64_H
#define OOMEN_AGENT_OS_CPU_X86_64_H

#include <sys/syscall.h>

static inline int64_t cpu_syscall(int64_t number, const uintptr_t arguments[6])
{
    const uintptr_t a = arguments[0], b = arguments[1], c = arguments[2];
    const uintptr_t d = arguments[3], e = arguments[4], f = arguments[5];
    register uintptr_t fourth __asm__("r10") = d;
    register uintptr_t fifth __asm__("r8") = e;
    register uintptr_t sixth __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

static inline int64_t cpu_clone(uint64_t flags, void *stack_top, _Atomic uint32_t *alive, cpu_task_fn *function,
                                void *argument)
{
    int64_t result = SYS_clone;
    register _Atomic uint32_t *child_tid __asm__("r10") = alive;
    __asm__ volatile("syscall\n\t"
                     "test %%rax, %%rax\n\t"
                     "jnz 1f\n\t"
                     "mov %%rdx, %%rdi\n\t"
                     "xor %%ebp, %%ebp\n\t"
                     "call *%%rbx\n\t"
                     "ud2\n"
                     "1:"
                     : "+a"(result)
                     : "D"(flags), "S"(stack_top), "d"(argument), "r"(child_tid), "b"(function)
                     : "rcx", "r11", "memory", "cc");
    return result;
}

static inline void cpu_call_import(uintptr_t slot, const uintptr_t arguments[3])
{
    typedef void callee(uintptr_t, uintptr_t, uintptr_t);
    (*(callee *const volatile *)slot)(arguments[0], arguments[1], arguments[2]);
}

enum { CPU_CONTEXT_TO_SIGINFO_BYTES = 304 };

static inline struct cpu_fault cpu_fault_of(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return (struct cpu_fault){(uintptr_t)saved[REG_CR2], (uintptr_t)saved[REG_RIP], (uintptr_t)saved[REG_RSP],
                              (uintptr_t)saved[REG_RBP], 0};
}

#endif
