/* Reads every area's gauge and the running counters into one Snapshot. It never calls the JVM. */
#ifndef OOMEN_AGENT_PROBES_AREAS_H
#define OOMEN_AGENT_PROBES_AREAS_H

#include "agent/probes/account.h"
#include "proto/oomen.pb-c.h"

#include <stdbool.h>

enum { GAUGES_MAX = OOMEN__AREA__AREA_CONTAINER + 1 };

/* The snapshot points into the rest, so this is not to be copied. */
struct area_readings {
    Oomen__Snapshot snapshot;
    Oomen__Gauge gauges[GAUGES_MAX], *gauge_list[GAUGES_MAX];
    struct account account;
    double bytes_per_class; /* in metaspace */
};

/* Any thread, one at a time by a lock of its own. An exact reading also refreshes what is costly to count. */
void areas_read(struct area_readings *readings, bool is_exact);

/* NULL if the area is unknown. */
const Oomen__Gauge *areas_gauge(const struct area_readings *readings, Oomen__Area area);

#endif
