/* Turns what the model wants into requests to the JVM worker. Recorder thread only. */
#ifndef OOMEN_AGENT_RECORDER_WORKER_PLAN_H
#define OOMEN_AGENT_RECORDER_WORKER_PLAN_H

#include "model/model.h"

/* After each Snapshot. next_us is the time of the next. */
void worker_plan(const struct model *model, bool has_new_alert, uint64_t next_us);

#endif
