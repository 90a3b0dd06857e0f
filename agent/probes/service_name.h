/* The name by which people know this JVM's service, where they gave none. docs/agent.md lists the sources in order. */
#ifndef OOMEN_AGENT_PROBES_SERVICE_NAME_H
#define OOMEN_AGENT_PROBES_SERVICE_NAME_H

#include "proto/names.h"

/* Adds a system property's value to the name, or nothing. */
typedef void property_reader(const char *key, struct name *value);

/* Fills an empty name. At load: it reads the environment, and may read a manifest. */
void service_name_find(property_reader *read_property, struct name *service);

#endif
