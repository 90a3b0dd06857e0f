/* Runs a function in a helper process that shares the JVM's memory but not its signal handlers, so that a wild read
 * cannot crash the JVM. Nothing is copied. The helper process dies with the thread that started it, and /proc
 * shows it with no memory and no command line.
 *
 * It borrows that thread's thread-local storage, so its function may not allocate, lock, set errno or call the JVM.
 * Nor may it use a descriptor. */
#ifndef OOMEN_AGENT_OS_HELPER_PROCESS_H
#define OOMEN_AGENT_OS_HELPER_PROCESS_H

#include "agent/os/arena.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <sys/types.h>

struct helper {
    struct arena stack;
    pid_t pid;
    _Atomic uint32_t running; /* the kernel clears it, and wakes its waiters, at the exit */
    _Atomic bool has_started, has_returned;
    uint64_t cpu_us; /* known after helper_finish */
};

typedef void helper_fn(void *argument);

/* False if the system refuses a process. Otherwise helper_finish must follow, on the same thread. */
bool helper_start(struct helper *helper, helper_fn *function, void *argument);

/* Waits, and kills it at the deadline. True if its function returned. */
bool helper_finish(struct helper *helper, uint64_t deadline_us);

/* Both of the above, for a short job. */
bool helper_run(helper_fn *function, void *argument);

/* As helper_run, for a caller that must tell a fault from a helper process that was refused, or was too slow. */
enum helper_outcome { HELPER_NOT_RUN, HELPER_FAULTED, HELPER_RETURNED };
enum helper_outcome helper_test(helper_fn *function, void *argument);

/* In the helper process: calls the function, and returns false if it faulted. Calls may nest. */
bool helper_try(helper_fn *function, void *argument);

#endif
