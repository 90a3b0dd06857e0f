/* The code cache's use, and the moment that it fills: the JVM throws nothing then, and only stops compiling. */
#ifndef OOMEN_AGENT_PROBES_CODE_CACHE_H
#define OOMEN_AGENT_PROBES_CODE_CACHE_H

#include "agent/heap/census.h"
#include "agent/hotspot/code.h"

/* Bytes in use in one code heap. Counting them visits every blob, so it is done only after a compilation, and no more
 * often than its cost allows unless it is urged. Needs HOTSPOT_CODE. One thread at a time. */
uint64_t code_cache_used_bytes(size_t heap, bool is_urged);

/* Recorder thread. True once, when the cache has filled. The failure owns no memory. */
bool code_cache_find_failure(Oomen__Failure *failure);

/* Recorder thread: as census_take for the code cache, if it is time or the census is urged. */
bool code_cache_take_census(struct census *census, bool is_urged);

#endif
