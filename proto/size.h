/* Sizes as the JVM's flags, Kubernetes and people spell them, for the agent's options and the collector's. */
#ifndef OOMEN_PROTO_SIZE_H
#define OOMEN_PROTO_SIZE_H

#include <stdbool.h>
#include <stdint.h>

/* Takes 4096, 512k, 512Mi, 2 GB, 1.5g and the like, in either case. Every unit is a power of 1,024, as for the JVM. */
bool size_parse(const char *text, uint64_t *bytes);

#endif
