/* Estimates the age table from the headers of the live samples, for a collector that keeps none, as Parallel does not.
 * Recorder thread only. */
#ifndef OOMEN_AGENT_RECORDER_SAMPLED_AGES_H
#define OOMEN_AGENT_RECORDER_SAMPLED_AGES_H

#include "agent/hotspot/counters.h"

/* The bytes in the survivor space at each age. They are read in the helper process, at most once a second unless it is
 * urged; in between, the last estimate is given again. False if there has been none. */
bool sampled_ages_read(uint64_t bytes[HEADER_AGES], bool is_urged);

#endif
