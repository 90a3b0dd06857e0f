/* Listening sockets that are safe by default: private to the user, or on loopback, or behind a token. */
#ifndef OOMEN_COLLECTOR_SERVER_LISTENER_H
#define OOMEN_COLLECTOR_SERVER_LISTENER_H

#include "proto/address.h"

#include <event2/listener.h>

struct listener_config {
    const char *text; /* the address as it was typed */
    struct address address;
    struct endpoints endpoints;
    const char *group; /* may also use a Unix socket; NULL for nobody */
};

/* Fills in the address and the endpoints from the text. Returns NULL, or why not. */
const char *listener_resolve(struct listener_config *config);

/* True if other machines could connect. */
bool listener_is_exposed(const struct listener_config *config);

/* A listener without a callback. NULL, after one line on stderr, on failure. */
struct evconnlistener *listener_open(struct event_base *base, const struct listener_config *config);

/* The address to give to clients, with the port that was chosen if 0 was asked for. */
struct listener_name {
    char text[300];
};

struct listener_name listener_name(struct evconnlistener *listener, const struct listener_config *config);

#endif
