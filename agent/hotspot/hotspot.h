/* Which of HotSpot's internals the agent may use. A part is off until self_test.h has proved it. */
#ifndef OOMEN_AGENT_HOTSPOT_HOTSPOT_H
#define OOMEN_AGENT_HOTSPOT_HOTSPOT_H

#include "agent/hotspot/jdk.h"

#include <stddef.h>

enum hotspot_part {
    HOTSPOT_TABLES = 1 << 0,   /* flags, symbols and import hooks */
    HOTSPOT_METADATA = 1 << 1, /* classes, methods, fields and threads */
    HOTSPOT_SPACES = 1 << 2,   /* the heap's spaces and regions */
    HOTSPOT_OBJECTS = 1 << 3,  /* handles, headers and references */
    HOTSPOT_CODE = 1 << 4,     /* the code cache */
    HOTSPOT_FRAMES = 1 << 5,   /* stack frames */
    HOTSPOT_COUNTERS = 1 << 6, /* performance counters */
};

/* True if all of these parts are on. Any context. */
bool hotspot_has(uint32_t parts);

void hotspot_trust(uint32_t parts);

/* Turns a part off, with a note for the report. */
void hotspot_distrust(enum hotspot_part part, const char *why);

#endif
