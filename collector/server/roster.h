/* The list of JVMs as JSON, for `oomen top` and scripts, and the words that it shares with the page. */
#ifndef OOMEN_COLLECTOR_SERVER_ROSTER_H
#define OOMEN_COLLECTOR_SERVER_ROSTER_H

#include "collector/server/store.h"

#include <event2/buffer.h>

/* Every connected JVM is listed, and this many of those that have ended. */
enum { ROSTER_MAX_ENDED = 1000 };

/* What is wrong with the run or with our knowledge of it, then its verdict. Empty for a healthy one. */
struct roster_remark {
    char text[768];
};

struct roster_remark roster_remark(const struct run *run);

/* INFINITY unless the JVM is being heard from. */
double roster_seconds_left(const struct run *run);

/* The list is from store_list. */
void roster_write_json(struct evbuffer *out, const struct listed_run *list);

#endif
