/* x86-64. Only cpu.h includes this, and it says what each name means. */
#ifndef OOMEN_AGENT_OS_CPU_X86_64_H
#define OOMEN_AGENT_OS_CPU_X86_64_H

#include <elf.h>
#include <sys/syscall.h>

#define CPU_LIBUNWIND_PREFIX "_ULx86_64_"

enum {
    CPU_ADDRESS_BITS = 47,
    CPU_CONTEXT_TO_SIGINFO_BYTES = 304,
    CPU_JUMP_SLOT_RELOCATION = R_X86_64_JUMP_SLOT,
    CPU_ADDRESS_RELOCATION = R_X86_64_GLOB_DAT,
    CPU_LIBUNWIND_IP_REGISTER = 16,
    CPU_CALL_WRAPPER_SLOT = -6,
    CPU_INTERPRETER_PADDING_SLOTS = 0,
    CPU_INTERPRETED_FRAMES_OVERLAP = 0,
    CPU_ZGC_INVERTS_EPOCHS = 0,
};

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

static inline uintptr_t cpu_plain_return_address(uintptr_t address)
{
    return address;
}

static inline struct cpu_fault cpu_fault_of(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return (struct cpu_fault){(uintptr_t)saved[REG_CR2], (uintptr_t)saved[REG_RIP], (uintptr_t)saved[REG_RSP],
                              (uintptr_t)saved[REG_RBP], 0};
}

static inline __attribute__((always_inline)) void cpu_capture_context(ucontext_t *context)
{
    greg_t *saved = context->uc_mcontext.gregs;
    __asm__ volatile("mov %%rbx, %0\n\t"
                     "mov %%rbp, %1\n\t"
                     "mov %%rsp, %2\n\t"
                     "mov %%r12, %3\n\t"
                     "mov %%r13, %4\n\t"
                     "mov %%r14, %5\n\t"
                     "mov %%r15, %6\n\t"
                     "lea (%%rip), %7"
                     : "=m"(saved[REG_RBX]), "=m"(saved[REG_RBP]), "=m"(saved[REG_RSP]), "=m"(saved[REG_R12]),
                       "=m"(saved[REG_R13]), "=m"(saved[REG_R14]), "=m"(saved[REG_R15]), "=r"(saved[REG_RIP]));
}

#endif
