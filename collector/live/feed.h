/* Where `oomen top` gets its model: a trace, the JVMs on this machine, or a collector.
 *
 * A feed offers one or more JVMs, and stays with the chosen one however the list changes around it. */
#ifndef OOMEN_COLLECTOR_LIVE_FEED_H
#define OOMEN_COLLECTOR_LIVE_FEED_H

#include "model/model.h"
#include "proto/stream.h"

struct feed_state {
    struct model *model; /* the caller frees it */
    bool is_live;
    size_t position; /* among the JVMs on offer */
    size_t count;
    char problem[512]; /* why there is no model */
};

struct feed;

/* source is a path, a pid, an http:// URL, or NULL for this machine. Borrows both. NULL when out of memory. */
struct feed *feed_new(const char *source, const struct token *token);
void feed_free(struct feed *feed);

/* Moves by `step` JVMs, then reads the latest. */
struct feed_state feed_read(struct feed *feed, int step);

#endif
