/* The seccomp filters of systemd and Docker, read from those projects' own packages. */
#ifndef OOMEN_TESTS_SUPPORT_SANDBOX_H
#define OOMEN_TESTS_SUPPORT_SANDBOX_H

#include "tests/support/process.h"

enum sandbox { SANDBOX_SYSTEMD, SANDBOX_DOCKER, SANDBOX_COUNT };

/* Each skips the test if the sandbox's package is missing. */

/* True if the call is allowed, with some arguments at least, to a process that has no capabilities. */
bool sandbox_allows(enum sandbox sandbox, const char *call);

/* Puts the test, and all that it starts, under the filter. */
void sandbox_enter(enum sandbox sandbox);

/* Makes one call fail with EPERM, in the test and all that it starts. */
void sandbox_refuse(const char *call);

#endif
