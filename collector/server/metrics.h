/* /metrics, in Prometheus's text format. docs/collector.md lists the series.
 *
 * What is unknown has no series. A JVM that has ended keeps its failures and its ending for five minutes, so that a
 * scrape sees them. */
#ifndef OOMEN_COLLECTOR_SERVER_METRICS_H
#define OOMEN_COLLECTOR_SERVER_METRICS_H

#include "collector/server/agents.h"

#include <event2/buffer.h>

enum {
    METRICS_MAX_ENDED = 1000,
    METRICS_MAX_SERIES = 120, /* of one JVM, whatever its labels and owners */
    METRICS_URL_BYTES = 512,
};

/* The list is from store_list. The url may be NULL. */
void metrics_write(struct evbuffer *out, const struct listed_run *list, const struct store *store,
                   const struct agents_counts *counts, const char *url);

#endif
