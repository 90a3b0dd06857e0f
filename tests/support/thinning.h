/* Stops a JVM or a collector in the middle of a write that thins its trace, so that it can be killed just there. */
#ifndef OOMEN_TESTS_SUPPORT_THINNING_H
#define OOMEN_TESTS_SUPPORT_THINNING_H

#include "tests/support/puppet.h"

/* The writes that reuse one slot of a busy puppet's trace: eight wipe it, then come its header and its records. */
enum { THINNING_WRITES = 10 };

/* Programs that are started between these two will stop in that write. */
void thinning_set_trap(int write);
void thinning_stop_trapping(void);

/* Keeps a busy puppet collecting until the trap has sprung. */
void thinning_await_trap(struct process *jvm);

#endif
