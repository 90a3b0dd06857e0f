/* What counts against the process's limit, beyond the gauges. One thread at a time. */
#ifndef OOMEN_AGENT_PROBES_ACCOUNT_H
#define OOMEN_AGENT_PROBES_ACCOUNT_H

#include "agent/probes/process.h"
#include "proto/names.h"

/* The message points into the rest. */
struct account {
    Oomen__Account message;
    struct name tmpfs_mount, program;
};

/* With no time to spare, as at a failure, whatever is costly or takes a lock stays as it was last seen. */
void account_read(struct account *account, const struct process_usage *process, bool has_time);

#endif
