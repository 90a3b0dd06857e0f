/* Joins a finished walk to the tracked samples, and records it. Recorder thread only. */
#ifndef OOMEN_AGENT_RECORDER_WALK_MERGE_H
#define OOMEN_AGENT_RECORDER_WALK_MERGE_H

#include "agent/heap/walk_result.h"

/* Tells the live samples what the walk found of each sample, corrects their weights, and names the sites in each
 * holder. */
void walk_merge_samples(struct walk_result *result);

/* Writes the Walk, without its smallest holders and classes if it is too large. */
void walk_merge_write(struct walk_result *result);

#endif
