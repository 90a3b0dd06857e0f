/* The list of JVMs, worst first: as a page for people, and as JSON for `oomen top` and scripts. */
#ifndef OOMEN_COLLECTOR_SERVER_ROSTER_H
#define OOMEN_COLLECTOR_SERVER_ROSTER_H

#include "collector/server/run.h"

#include <event2/buffer.h>

/* Every connected JVM is listed, and this many of those that have ended. */
enum { ROSTER_MAX_ENDED = 1000 };

/* The list is from store_list. */
void roster_write_html(struct evbuffer *out, struct run *const *list);
void roster_write_json(struct evbuffer *out, struct run *const *list);

#endif
