/* The map of G1's and Shenandoah's regions. */
#ifndef OOMEN_AGENT_PROBES_REGIONS_H
#define OOMEN_AGENT_PROBES_REGIONS_H

#include <stdbool.h>

/* Recorder thread. Writes the map if it has changed and, unless urged, if the last one's bytes have been earned back.
 */
void regions_record(bool is_urged);

#endif
