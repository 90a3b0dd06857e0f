/* Runs a function in a sibling process that shares the JVM's memory but not its signal handlers, so that a wild read
 * cannot crash the JVM. Nothing is copied. The sibling dies with the thread that started it, and /proc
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

struct sibling {
    struct arena stack;
    pid_t pid;
    _Atomic uint32_t running; /* the kernel clears it, and wakes its waiters, at the exit */
    _Atomic bool has_started, has_returned;
    uint64_t cpu_us; /* known after sibling_finish */
};

typedef void sibling_fn(void *argument);

/* False if the system refuses a process. Otherwise sibling_finish must follow, on the same thread. */
bool sibling_start(struct sibling *sibling, sibling_fn *function, void *argument);

/* Waits, and kills it at the deadline. True if its function returned. */
bool sibling_finish(struct sibling *sibling, uint64_t deadline_us);

/* Both of the above, for a short job. */
bool sibling_run(sibling_fn *function, void *argument);

/* As sibling_run, for a caller that must tell a fault from a sibling that was refused, or was too slow. */
enum sibling_outcome { SIBLING_NOT_RUN, SIBLING_FAULTED, SIBLING_RETURNED };
enum sibling_outcome sibling_test(sibling_fn *function, void *argument);

/* In the sibling: calls the function, and returns false if it faulted. Calls may nest. */
bool sibling_try(sibling_fn *function, void *argument);

#endif
