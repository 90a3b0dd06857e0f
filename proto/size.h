/* Sizes as the JVM's flags spell them, for the agent's options and the collector's. */
#ifndef OOMEN_PROTO_SIZE_H
#define OOMEN_PROTO_SIZE_H

#include <stdbool.h>
#include <stdint.h>

/* Takes a whole number of bytes, or of k, m, g or t in either case, which may be followed by b or ib. */
bool size_parse(const char *text, uint64_t *bytes);

#endif
