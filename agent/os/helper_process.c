#include "agent/os/helper_process.h"

#include "agent/os/clock.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum {
    STACK_BYTES = 256 * 1024,
    LEADER_STACK_BYTES = 16 * 1024,
    SHORT_JOB_MS = 2000, /* a job takes under a millisecond, once a busy machine lets it run */
};

/* Lies at the low end of a stack that is aligned to its size, where the fault handler can find it. */
struct context {
    helper_fn *function;
    void *argument;
    pid_t parent;
    struct helper *helper;
    sigjmp_buf *recovery;
    _Atomic uint32_t leader_is_alive;
};

static struct context *own_context(void)
{
    return (struct context *)((uintptr_t)__builtin_frame_address(0) & ~(uintptr_t)(STACK_BYTES - 1));
}

static void on_fault(int signal_number)
{
    (void)signal_number;
    sigjmp_buf *recovery = own_context()->recovery;
    if (recovery)
        siglongjmp(*recovery, 1);
    bare_syscall(SYS_exit_group, 1);
}

bool helper_try(helper_fn *function, void *argument)
{
    sigjmp_buf recovery;
    struct context *volatile context = own_context();
    sigjmp_buf *volatile outer = context->recovery;
    volatile bool returned = false;
    if (sigsetjmp(recovery, 0) == 0) {
        context->recovery = &recovery;
        function(argument);
        returned = true;
    }
    context->recovery = outer;
    return returned;
}

/* The kernel's own form. libc's sigaction may be libjsig's, which would put our handler in the JVM's chain. */
struct kernel_action {
    void (*handler)(int);
    uint64_t flags;
    void (*restorer)(int);
    uint64_t mask;
};

enum { KERNEL_SA_RESTORER = 0x04000000 };

/* A killed JVM's ports and locks are not free until its helper process has let go of them too, and by then that may
 * have the whole heap to unmap. The call is from Linux 5.9, and an older seccomp filter could kill for it. */
static void let_go_of_descriptors(void)
{
    enum { SYSCALL_CLOSE_RANGE = 436, UNSHARE_FIRST = 2 };
    if (bare_syscall(SYS_prctl, PR_GET_SECCOMP, 0, 0, 0) == 0)
        bare_syscall(SYSCALL_CLOSE_RANGE, 0, UINT32_MAX, UNSHARE_FIRST, 0);
}

static void run_job(void *argument)
{
    struct context *context = argument;
    bare_syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    if (bare_syscall(SYS_getppid, 0) != context->parent)
        bare_syscall(SYS_exit_group, 1);
    /* Taking the leader's core would keep it in sight for longer. */
    wait_while(&context->leader_is_alive, 1, clock_us() + MS_US(SHORT_JOB_MS));
    let_go_of_descriptors();

    /* The handler never returns, so its restorer is never used. */
    const struct kernel_action action = {on_fault, SA_NODEFER | KERNEL_SA_RESTORER, on_fault, 0};
    static const uint32_t faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    uint64_t unblocked = 0;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        bare_syscall(SYS_rt_sigaction, faults[i], (uintptr_t)&action, 0, sizeof action.mask);
        unblocked |= 1ULL << (faults[i] - 1);
    }
    bare_syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, (uintptr_t)&unblocked, 0, sizeof unblocked);
    context->function(context->argument);
    context->helper->has_returned = true;
    bare_syscall(SYS_exit_group, 0);
}

/* The kernel reports a process's memory through its first thread. This one only starts another and ends, so that a
 * supervisor that adds up a tree or a session counts nothing for us. Leaving the tree instead would hand the process to
 * an init that, in a container, may never reap it. */
static void run_leader(void *argument)
{
    struct context *context = argument;
    struct helper *helper = context->helper;
    bare_syscall(SYS_prctl, PR_SET_NAME, (uintptr_t) "oomen-walker");
    const uint64_t flags = CLONE_VM | CLONE_FILES | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_CHILD_CLEARTID;
    helper->has_started = cpu_clone(flags, (uint8_t *)context + STACK_BYTES, &helper->running, run_job, context) > 0;
    bare_syscall(SYS_exit, 0);
}

static void reap(struct helper *helper)
{
    struct rusage usage = {0};
    while (bare_syscall(SYS_wait4, (uintptr_t)helper->pid, 0, __WALL, (uintptr_t)&usage) == -EINTR) {
    }
    helper->cpu_us = SECONDS_US(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

bool helper_start(struct helper *helper, helper_fn *function, void *argument)
{
    *helper = (struct helper){.running = 1};
    if (!arena_open(&helper->stack, (size_t)2 * STACK_BYTES + LEADER_STACK_BYTES))
        return false;
    uint8_t *low = helper->stack.base + (-(uintptr_t)helper->stack.base & (STACK_BYTES - 1U));
    struct context *context = (struct context *)low;
    *context = (struct context){function, argument, (pid_t)bare_syscall(SYS_getpid, 0), helper, NULL, 1};

    /* It starts with every signal blocked, or a Ctrl-C would run the JVM's handler in it. Descriptors are shared, as
     * copies would keep the application's closed sockets open. It has no exit signal, so the JVM gets no SIGCHLD.
     * libc's clone will not do: before glibc 2.24 it overwrites the calling thread's cached ids. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    helper->pid =
        (pid_t)cpu_clone(CLONE_VM | CLONE_FILES | CLONE_FS | CLONE_VFORK | CLONE_CHILD_CLEARTID,
                         low + STACK_BYTES + LEADER_STACK_BYTES, &context->leader_is_alive, run_leader, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (helper->has_started)
        return true;
    if (helper->pid > 0)
        reap(helper);
    arena_close(&helper->stack);
    return false;
}

bool helper_finish(struct helper *helper, uint64_t deadline_us)
{
    if (!wait_while(&helper->running, 1, deadline_us))
        bare_syscall(SYS_kill, (uintptr_t)helper->pid, SIGKILL);
    reap(helper);
    arena_close(&helper->stack);
    return helper->has_returned;
}

bool helper_run(helper_fn *function, void *argument)
{
    struct helper helper;
    return helper_start(&helper, function, argument) && helper_finish(&helper, clock_us() + MS_US(SHORT_JOB_MS));
}

struct test {
    helper_fn *function;
    void *argument;
    enum helper_outcome outcome;
};

static void run_test(void *argument)
{
    struct test *test = argument;
    test->outcome = helper_try(test->function, test->argument) ? HELPER_RETURNED : HELPER_FAULTED;
}

enum helper_outcome helper_test(helper_fn *function, void *argument)
{
    struct test test = {function, argument, HELPER_NOT_RUN};
    helper_run(run_test, &test);
    return test.outcome;
}
