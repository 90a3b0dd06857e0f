#include "agent/os/fault.h"

#include <signal.h>

enum { SEARCH_BYTES = 24 * 1024 };

/* The kernel leaves a context and a siginfo side by side, and both hold the address. */
bool fault_find(uintptr_t low, uintptr_t high, uintptr_t stack_high, struct cpu_fault *fault)
{
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    for (uintptr_t at = here; at < here + SEARCH_BYTES && at + sizeof(ucontext_t) < stack_high; at += sizeof at) {
        const siginfo_t *info = (const siginfo_t *)(at + (uintptr_t)CPU_CONTEXT_TO_SIGINFO_BYTES);
        if (info->si_signo != SIGSEGV)
            continue;
        *fault = cpu_fault_of((const ucontext_t *)at);
        if (fault->address == (uintptr_t)info->si_addr && fault->address >= low && fault->address < high &&
            fault->sp > at && fault->sp < stack_high)
            return true;
    }
    return false;
}
