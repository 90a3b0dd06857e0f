/* The code cache's use, and the moment that it fills: the JVM throws nothing then, and only stops compiling. */
#ifndef OOMEN_AGENT_PROBES_CODE_CACHE_H
#define OOMEN_AGENT_PROBES_CODE_CACHE_H

#include "agent/hotspot/code.h"
#include "agent/probes/failures.h"

/* Bytes in use in one code heap. Counting them visits every blob, so it is done only after a compilation, and no more
 * often than its cost allows unless it is urged. Needs HOTSPOT_CODE. One thread at a time. */
uint64_t code_cache_used_bytes(size_t heap, bool is_urged);

/* Recorder thread: records the cache's classes while it grows, and its failure. */
void code_cache_review(failure_recorder *record_failure);

#endif
