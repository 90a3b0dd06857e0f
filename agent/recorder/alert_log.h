/* Raises the model's alerts, and tells people: in the JVM's log, and in the termination message that Kubernetes shows
 * for a container that was killed. Recorder thread only. */
#ifndef OOMEN_AGENT_RECORDER_ALERT_LOG_H
#define OOMEN_AGENT_RECORDER_ALERT_LOG_H

#include "proto/oomen.pb-c.h"

#include <stdbool.h>

/* Before the recorder starts: opens the termination message, as the failure path may not need a descriptor. */
void alert_log_open(void);

/* After each Snapshot. True if an alert was raised. */
bool alert_log_review(void);

/* Unless it would be a repeat. */
void alert_log_verdict(Oomen__Area area);

#endif
