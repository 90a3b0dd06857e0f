#include "agent/os/peek.h"

#include "agent/os/cpu.h"
#include <errno.h>
#include <linux/futex.h>
#include <sys/uio.h>

bool peek_safely(uintptr_t address, uintptr_t *word)
{
    uintptr_t value = 0;
    const struct iovec to = {&value, sizeof value};
    const struct iovec from = {(void *)address, sizeof value};
    /* By thread id, since the helper process's first thread is gone and has no memory. */
    const uintptr_t self = (uintptr_t)bare_syscall(SYS_gettid, 0);
    if (bare_syscall(SYS_process_vm_readv, self, (uintptr_t)&to, 1, (uintptr_t)&from, 1) != (int64_t)sizeof value)
        return false;
    *word = value;
    return true;
}

/* The kernel reads a futex to compare it, and is asked to wake and move nobody. */
bool is_readable(uintptr_t address)
{
    const int64_t result = bare_syscall(SYS_futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, address, 0);
    return result == 0 || result == -EAGAIN;
}
