/* The mark words of the sampled live objects. */
#ifndef OOMEN_AGENT_PROBES_HEADERS_H
#define OOMEN_AGENT_PROBES_HEADERS_H

#include <stdbool.h>

/* In a GC pause, where nothing moves. It reads at most 1,024 headers, and at most once a second unless it is urged. */
void headers_sample(bool is_urged);

#endif
