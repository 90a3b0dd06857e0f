/* The map of G1's and Shenandoah's regions. */
#ifndef OOMEN_AGENT_PROBES_REGIONS_H
#define OOMEN_AGENT_PROBES_REGIONS_H

#include "proto/oomen.pb-c.h"
#include <stdbool.h>

/* Recorder thread. Lends the map until the next call. NULL if it has not changed or, unless urged, if the last one's
 * bytes have not been earned back. */
Oomen__Regions *regions_read(bool is_urged);

#endif
