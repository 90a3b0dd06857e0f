/* The programs in tests/workloads, for benchmarks. */
#ifndef OOMEN_TESTS_SUPPORT_WORKLOADS_H
#define OOMEN_TESTS_SUPPORT_WORKLOADS_H

#include "tests/support/records.h"

/* A workload with no agent but what the flags name. */
struct jvm workload(const char *main, const char *flags);

/* CPU time that the threads of oomen's agent have used in a running JVM. */
double agent_cpu_s(const struct process *jvm);

/* A figure in kB from /proc/PID/status, such as "VmRSS", in MB. */
double status_mb(const struct process *jvm, const char *key);

#endif
