/* The collector's HTTP side: who may ask, and which path gives what. Everything is read-only. */
#ifndef OOMEN_COLLECTOR_SERVER_WEB_H
#define OOMEN_COLLECTOR_SERVER_WEB_H

#include "collector/server/agents.h"

struct web;

/* Takes over the listener, even on failure, and borrows the rest. A token that is not empty is asked of every request.
 * The url is where people reach these pages, or NULL. NULL when out of memory. */
struct web *web_new(struct evconnlistener *listener, struct store *store, const struct agents *agents,
                    const struct token *token, const char *url);
void web_free(struct web *web);

#endif
