/* The agents' connections: each is greeted, checked against the token, and fed into its run.
 *
 * A connection gets one bounded read per turn of the loop, so none can starve the others. One that is slow to greet,
 * silent or broken is closed; a sound agent then connects again and resends its segment. */
#ifndef OOMEN_COLLECTOR_SERVER_AGENTS_H
#define OOMEN_COLLECTOR_SERVER_AGENTS_H

#include "collector/server/store.h"
#include "proto/stream.h"

#include <event2/listener.h>

enum {
    AGENT_HELLO_S = 5,
    AGENT_SILENCE_S = 120,
    AGENT_MAX_UNGREETED = 1024,
};

struct agents_limits {
    uint64_t greeted;
    uint64_t ungreeted;
};

struct agents_counts {
    uint64_t connected;
    uint64_t refused;    /* closed for a fault of theirs, or because the collector was full */
    const char *refusal; /* why the latest of them was, and when */
    time_t refused_at;
    uint64_t received_bytes;
    uint64_t write_failures;
};

struct agents;

/* Borrows all but the limits. The token may be empty. NULL when out of memory. */
struct agents *agents_new(struct evconnlistener *listener, struct store *store, const struct token *token,
                          struct agents_limits limits);

/* Closes every connection, without marking its JVM as gone. */
void agents_free(struct agents *agents);

const struct agents_counts *agents_counts(const struct agents *agents);

#endif
