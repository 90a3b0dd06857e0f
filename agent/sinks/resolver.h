/* Finds the collector's addresses without blocking: a host name is looked up on a short-lived thread.
 *
 * Recorder thread only. A lookup cannot be cancelled, so the last of its thread and its owner frees the resolver. */
#ifndef OOMEN_AGENT_SINKS_RESOLVER_H
#define OOMEN_AGENT_SINKS_RESOLVER_H

#include "proto/stream.h"

struct resolver;

/* NULL when out of memory. */
struct resolver *resolver_new(const struct address *address);
void resolver_free(struct resolver *resolver);

/* Starts a lookup if none is under way. True once it is over, with either endpoints filled or *why set. */
bool resolver_poll(struct resolver *resolver, struct endpoints *endpoints, const char **why);

#endif
