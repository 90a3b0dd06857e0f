/* The list of JVMs as a page. It is whole without its script, which only fetches it again and again.
 *
 * Ended runs of one service that went the same way share a row, so that a crash loop hides nothing else. */
#ifndef OOMEN_COLLECTOR_SERVER_ROSTER_PAGE_H
#define OOMEN_COLLECTOR_SERVER_ROSTER_PAGE_H

#include "collector/server/agents.h"

#include <event2/buffer.h>

/* The list is from store_list. A run is shown if its row has every word of the filter, whatever the case. */
void roster_page_write(struct evbuffer *out, const struct listed_run *list, const char *filter,
                       const struct agents_counts *counts);

#endif
