#include "agent/hotspot/hotspot.h"

#include "agent/os/notes.h"
#include "agent/os/numbers.h"

#include <stdatomic.h>

static const struct {
    enum hotspot_part part;
    const char *name, *loss;
} losses[] = {
    {HOTSPOT_TABLES, "tables",
     "it uses public interfaces only: there are no holders, regions or areas outside the heap"},
    {HOTSPOT_COUNTERS, "performance counters", "GC causes and class counts are unknown"},
    {HOTSPOT_METADATA, "class metadata", "there are no holders, and stacks cost more"},
    {HOTSPOT_SPACES, "heap spaces", "there are no spaces, regions or holders"},
    {HOTSPOT_OBJECTS, "objects", "there are no holders or headers"},
    {HOTSPOT_CODE, "code cache", "its use is unknown, and stacks cost more"},
    {HOTSPOT_FRAMES, "stack frames", "stacks cost more, and are missing outside the heap"},
};

static _Atomic uint32_t parts_on;

bool hotspot_has(uint32_t parts)
{
    return (atomic_load_explicit(&parts_on, memory_order_acquire) & parts) == parts;
}

void hotspot_trust(uint32_t parts)
{
    parts_on |= parts;
}

void hotspot_distrust(enum hotspot_part part, const char *why)
{
    parts_on &= ~(uint32_t)part;
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        if (losses[i].part == part)
            notes_add("The agent does not read this JVM's %s (%.70s), so %s.", losses[i].name, why, losses[i].loss);
}
