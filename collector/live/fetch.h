/* One HTTP GET from a collector. */
#ifndef OOMEN_COLLECTOR_LIVE_FETCH_H
#define OOMEN_COLLECTOR_LIVE_FETCH_H

#include "proto/stream.h"

/* Fetches `path` below the base URL into a file in memory. Returns its descriptor, or -1 with *why set. */
int fetch_file(const char *base_url, const char *path, const struct token *token, const char **why);

#endif
