/* tests/java/Puppet.java: a real JVM that leaks, churns, fails or exits when it is told to. */
#ifndef OOMEN_TESTS_SUPPORT_PUPPET_H
#define OOMEN_TESTS_SUPPORT_PUPPET_H

#include "tests/support/jvm.h"

/* Fills in the main class, and a G1 heap of 64 MB unless there are flags. */
struct jvm puppet(struct jvm jvm);

/* Returns once it listens. */
struct process *puppet_start(struct jvm jvm);

/* Starts one that churns into small segments, so that its trace is thinned within seconds. */
struct process *puppet_start_busy(const char *options);

/* Sends a command, and waits until it has been carried out. */
void puppet_do(struct process *process, const char *command);

/* Has it make a burst of garbage. A busy puppet's pauses then fill its trace. */
void puppet_spin(struct process *process);

/* The first trace that matches the pattern; NULL while there is none that can be read. */
struct recording *trace_open_matching(const char *pattern);

/* The time of the last record in the first trace that matches the pattern; -1 while there is none that can be read. */
double trace_end_s(const char *pattern);

/* Fails unless the report's first suspect is Puppet's leak. */
void puppet_expect_leak(const char *trace);

#endif
