#include "collector/server/visitors.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <stdbool.h>
#include <stdlib.h>
#include <utlist.h>

struct queue {
    struct visitor *oldest;
    size_t count;
};

struct visitor {
    struct bufferevent *socket;
    struct queue *queue;
    bool is_sent_a_file;
    struct visitor *prev;
    struct visitor *next;
};

struct visitors {
    struct evconnlistener *listener;
    struct event *arrival;
    struct bufferevent *arriving; /* accepted, and not yet in a queue */
    struct queue strangers;
    struct queue guests;
};

static void join(struct visitor *visitor, struct queue *queue)
{
    visitor->queue = queue;
    DL_APPEND(queue->oldest, visitor);
    queue->count++;
}

static void leave(struct visitor *visitor)
{
    DL_DELETE(visitor->queue->oldest, visitor);
    visitor->queue->count--;
}

static void on_close(struct evhttp_connection *connection, void *visitor)
{
    (void)connection;
    leave(visitor);
    free(visitor);
}

/* As a timeout, since evhttp_connection_free would also free a request whose report is still being made. */
static void turn_out(struct bufferevent *socket)
{
    bufferevent_trigger_event(socket, BEV_EVENT_READING | BEV_EVENT_TIMEOUT, 0);
}

static void on_arrival(evutil_socket_t fd, short events, void *context)
{
    struct visitors *visitors = context;
    (void)fd;
    (void)events;
    /* Until its first request, the only way to a connection is as the argument of its socket's callbacks. */
    void *connection = NULL;
    bufferevent_getcb(visitors->arriving, NULL, NULL, NULL, &connection);
    struct visitor *visitor = connection ? calloc(1, sizeof *visitor) : NULL;
    if (visitor) {
        visitor->socket = visitors->arriving;
        join(visitor, &visitors->strangers);
        evhttp_connection_set_closecb(connection, on_close, visitor);
    } else {
        turn_out(visitors->arriving);
    }
    bufferevent_decref(visitors->arriving);
    visitors->arriving = NULL;
    if (visitors->strangers.count > VISITORS_MAX_STRANGERS)
        turn_out(visitors->strangers.oldest->socket);
    evconnlistener_enable(visitors->listener);
}

/* libevent lets the timeout for reading run while it writes, which would cut off a long download. */
static void restart_timeouts(struct evbuffer *output, const struct evbuffer_cb_info *change, void *socket)
{
    static const struct timeval IDLE = {.tv_sec = VISITORS_IDLE_S};
    (void)output;
    if (change->n_deleted > 0)
        bufferevent_set_timeouts(socket, &IDLE, &IDLE);
}

/* One connection is accepted in each turn of the loop, so each has had many turns to speak before it is the oldest. */
static struct bufferevent *on_accept(struct event_base *base, void *context)
{
    struct visitors *visitors = context;
    struct bufferevent *socket = bufferevent_socket_new(base, -1, 0);
    if (!socket)
        return NULL;
    /* libevent reads on while it answers, and would keep all that a client sends meanwhile. */
    bufferevent_setwatermark(socket, EV_READ, 0, 2 * VISITORS_MAX_HEADER_BYTES);
    evbuffer_add_cb(bufferevent_get_output(socket), restart_timeouts, socket);
    bufferevent_incref(socket);
    visitors->arriving = socket;
    evconnlistener_disable(visitors->listener);
    event_active(visitors->arrival, 0, 0);
    return socket;
}

static size_t unsent_bytes(const struct visitor *guest)
{
    return guest->is_sent_a_file ? 0 : evbuffer_get_length(bufferevent_get_output(guest->socket));
}

/* The newest answers are the ones that are kept. */
static void shed_unsent(const struct queue *guests)
{
    size_t total_bytes = 0;
    struct visitor *guest;
    struct visitor *next;
    DL_FOREACH (guests->oldest, guest)
        total_bytes += unsent_bytes(guest);
    DL_FOREACH_SAFE (guests->oldest, guest, next) {
        if (total_bytes > VISITORS_MAX_UNSENT_BYTES && unsent_bytes(guest) > 0) {
            total_bytes -= unsent_bytes(guest);
            turn_out(guest->socket);
        }
    }
}

static struct visitor *find(const struct queue *queue, const struct bufferevent *socket)
{
    struct visitor *visitor;
    DL_SEARCH_SCALAR(queue->oldest, visitor, socket, socket);
    return visitor;
}

void visitors_admit(struct visitors *visitors, struct evhttp_request *request)
{
    const struct bufferevent *socket = evhttp_connection_get_bufferevent(evhttp_request_get_connection(request));
    struct visitor *visitor = find(&visitors->strangers, socket);
    if (!visitor && !(visitor = find(&visitors->guests, socket)))
        return;
    leave(visitor);
    shed_unsent(&visitors->guests);
    if (visitors->guests.count == VISITORS_MAX_GUESTS)
        turn_out(visitors->guests.oldest->socket);
    visitor->is_sent_a_file = false;
    join(visitor, &visitors->guests);
}

void visitors_note_file(struct visitors *visitors)
{
    if (visitors->guests.oldest)
        visitors->guests.oldest->prev->is_sent_a_file = true;
}

struct visitors *visitors_new(struct evhttp *http, struct evconnlistener *listener)
{
    struct visitors *visitors = calloc(1, sizeof *visitors);
    if (!visitors || !(visitors->arrival = event_new(evconnlistener_get_base(listener), -1, 0, on_arrival, visitors))) {
        free(visitors);
        return NULL;
    }
    visitors->listener = listener;
    evhttp_set_max_headers_size(http, VISITORS_MAX_HEADER_BYTES);
    evhttp_set_max_body_size(http, 0);
    evhttp_set_timeout(http, VISITORS_IDLE_S);
    evhttp_set_bevcb(http, on_accept, visitors);
    return visitors;
}

void visitors_free(struct visitors *visitors)
{
    if (!visitors)
        return;
    if (visitors->arriving)
        bufferevent_decref(visitors->arriving);
    event_free(visitors->arrival);
    free(visitors);
}
