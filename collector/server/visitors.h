/* The HTTP server's connections, kept within a number and an amount of memory. libevent 2.1 limits neither.
 *
 * A connection is a stranger until a request of its own has been allowed. Each kind has its own limit, past which the
 * one that has waited longest is closed, so a newcomer always gets in and strangers never push out a download. */
#ifndef OOMEN_COLLECTOR_SERVER_VISITORS_H
#define OOMEN_COLLECTOR_SERVER_VISITORS_H

#include <event2/http.h>
#include <event2/listener.h>

enum {
    VISITORS_MAX_STRANGERS = 128,
    VISITORS_MAX_GUESTS = 64,
    VISITORS_MAX_DESCRIPTORS = VISITORS_MAX_STRANGERS + 2 * VISITORS_MAX_GUESTS, /* a guest may be sent a file */
    VISITORS_MAX_HEADER_BYTES = 16 * 1024,
    VISITORS_MAX_UNSENT_BYTES = 64 * 1024 * 1024, /* over all guests */
    VISITORS_IDLE_S = 30,
};

struct visitors;

/* Borrows the server and the listener that is bound to it. NULL when out of memory. */
struct visitors *visitors_new(struct evhttp *http, struct evconnlistener *listener);

/* Call it after evhttp_free, which closes the connections. */
void visitors_free(struct visitors *visitors);

/* Makes the request's connection the latest guest, and room for its answer. Call it before answering. */
void visitors_admit(struct visitors *visitors, struct evhttp_request *request);

/* The answer to the request that was admitted last comes from a file, and takes no memory while it waits. */
void visitors_note_file(struct visitors *visitors);

#endif
