/* /metrics, in Prometheus's text format. docs/collector.md lists the series.
 *
 * What is unknown has no series. A JVM that has ended keeps its failures and its ending for five minutes, so that a
 * scrape sees them. */
#ifndef OOMEN_COLLECTOR_SERVER_METRICS_H
#define OOMEN_COLLECTOR_SERVER_METRICS_H

#include "collector/server/agents.h"

#include <event2/buffer.h>

/* The list is from store_list. */
void metrics_write(struct evbuffer *out, struct run *const *list, const struct store *store,
                   const struct agents_counts *counts);

#endif
