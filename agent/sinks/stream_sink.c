#include "agent/sinks/stream_sink.h"

#include "agent/os/clock.h"
#include "agent/os/descriptor.h"
#include "agent/sinks/log.h"
#include "agent/sinks/resolver.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum {
    RETRY_MIN_MS = 100,
    RETRY_MAX_MS = 2000,
    SILENT_PEER_MS = 30000, /* TCP gives up on a host that acknowledges nothing for this long */
    WAIT_STEP_MS = 2,
};

struct stream_sink {
    char *name;
    char *token_file;
    uint64_t maxsize_bytes;
    struct resolver *resolver;
    struct endpoints endpoints;
    size_t next_endpoint;
    bool is_resolving;
    uint64_t retry_at_us;
    uint64_t retry_after_ms;
    bool said_failure;

    struct descriptor socket;
    bool is_accepted;
    uint32_t sequence;
    size_t queued_bytes; /* of that segment, on this connection */
    size_t head;         /* queue[head, tail) is unsent */
    size_t tail;
    size_t room;
    uint8_t queue[];
};

static void hang_up(struct stream_sink *sink, const char *what, const char *why)
{
    descriptor_close(&sink->socket);
    const bool has_other_address = !sink->is_accepted && sink->next_endpoint < sink->endpoints.count;
    sink->is_accepted = false;
    if (has_other_address)
        return;
    if (!sink->said_failure)
        log_say("%s the collector at %s: %s. The JVM runs on, and oomen keeps trying", what, sink->name, why);
    sink->said_failure = true;
    sink->retry_at_us = clock_us() + MS_US(sink->retry_after_ms);
    sink->retry_after_ms = sink->retry_after_ms * 2 < RETRY_MAX_MS ? sink->retry_after_ms * 2 : RETRY_MAX_MS;
}

static void fail(struct stream_sink *sink, const char *why)
{
    hang_up(sink, sink->is_accepted ? "lost" : "cannot reach", why);
}

static void connect_next(struct stream_sink *sink)
{
    /* Read each time, as the secret may be mounted late or replaced. */
    struct hello hello = {.maxsize_bytes = sink->maxsize_bytes};
    const char *why = sink->token_file ? token_read(sink->token_file, &hello.token) : NULL;
    if (why) {
        sink->endpoints.count = 0;
        hang_up(sink, "cannot read tokenfile= for", why);
        return;
    }
    sink->head = sink->queued_bytes = 0;
    sink->tail = hello_encode(&hello, sink->queue);

    const struct sockaddr *address = (const struct sockaddr *)&sink->endpoints.items[sink->next_endpoint].address;
    const socklen_t address_bytes = sink->endpoints.items[sink->next_endpoint++].size_bytes;
    sink->socket = descriptor_adopt(socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (sink->socket.fd >= 0 && address->sa_family != AF_UNIX) {
        setsockopt(sink->socket.fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        setsockopt(sink->socket.fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){SILENT_PEER_MS}, sizeof(int));
    }
    if (sink->socket.fd < 0 || (connect(sink->socket.fd, address, address_bytes) != 0 && errno != EINPROGRESS))
        fail(sink, strerror(errno));
}

static void reconnect(struct stream_sink *sink)
{
    if (sink->next_endpoint >= sink->endpoints.count) {
        const char *why;
        sink->next_endpoint = sink->endpoints.count = 0;
        sink->is_resolving = !resolver_poll(sink->resolver, &sink->endpoints, &why);
        if (why) {
            sink->endpoints.count = 0;
            fail(sink, why);
        }
    }
    while (sink->socket.fd < 0 && sink->next_endpoint < sink->endpoints.count)
        connect_next(sink);
}

static const char *refusal_text(uint8_t answer)
{
    switch (answer) {
    case ANSWER_WRONG_TOKEN:
        return "the token in tokenfile= is missing or wrong";
    case ANSWER_NEWER:
        return "it is older than this agent";
    case ANSWER_FULL:
        return "it has as many agents as it takes";
    default:
        return "that is not an oomen collector";
    }
}

static void read_answer(struct stream_sink *sink)
{
    uint8_t answer;
    const ssize_t got = recv(sink->socket.fd, &answer, 1, 0);
    if (got == 1 && answer == ANSWER_ACCEPTED) {
        sink->is_accepted = true;
        sink->endpoints.count = 0;
    } else if (got == 1) {
        hang_up(sink, "was refused by", refusal_text(answer));
    } else if (got == 0 || (errno != EAGAIN && errno != EINTR)) {
        fail(sink, got == 0 ? "it closed the connection" : strerror(errno));
    }
}

/* True if all of the segment is now queued or sent. */
static bool enqueue(struct stream_sink *sink, const struct segment *segment)
{
    if (sink->sequence != segment_header(segment)->sequence) {
        /* A connection that lasted into another segment is worth retrying at once. */
        if (sink->queued_bytes > 0)
            sink->retry_after_ms = RETRY_MIN_MS;
        sink->queued_bytes = 0;
    }
    sink->sequence = segment_header(segment)->sequence;
    size_t size_bytes;
    const uint8_t *data = segment_data(segment, &size_bytes);
    const size_t fresh_bytes = size_bytes - sink->queued_bytes;
    if (sink->head == sink->tail || sink->tail + fresh_bytes >= sink->room) {
        memmove(sink->queue, sink->queue + sink->head, sink->tail - sink->head);
        sink->tail -= sink->head;
        sink->head = 0;
    }
    if (sink->tail + fresh_bytes >= sink->room)
        return false;
    if (sink->queued_bytes == 0)
        sink->queue[sink->tail++] = 0;
    memcpy(sink->queue + sink->tail, data + sink->queued_bytes, fresh_bytes);
    sink->tail += fresh_bytes;
    sink->queued_bytes = size_bytes;
    return true;
}

static void send_queue(struct stream_sink *sink)
{
    while (sink->head < sink->tail) {
        const ssize_t sent = send(sink->socket.fd, sink->queue + sink->head, sink->tail - sink->head, MSG_NOSIGNAL);
        if (sent >= 0) {
            sink->head += (size_t)sent;
        } else if (errno == EAGAIN) {
            return;
        } else if (errno != EINTR) {
            const int error = errno;
            if (!sink->is_accepted && (error == EPIPE || error == ECONNRESET))
                read_answer(sink); /* A refusal says more than the broken pipe that follows it. */
            if (sink->socket.fd >= 0)
                fail(sink, strerror(error));
            return;
        }
    }
}

/* True when waiting would achieve nothing more. */
static bool advance(struct stream_sink *sink, const struct segment *segment)
{
    if (sink->socket.fd >= 0 && !descriptor_check(&sink->socket))
        fail(sink, "the application closed the socket");
    if (sink->socket.fd >= 0)
        read_answer(sink);
    if (sink->socket.fd < 0 && clock_us() >= sink->retry_at_us)
        reconnect(sink);
    if (sink->socket.fd < 0)
        return !sink->is_resolving;
    const bool is_queued = !segment || enqueue(sink, segment);
    send_queue(sink);
    return is_queued && sink->is_accepted && sink->head == sink->tail;
}

void stream_sink_flush(struct stream_sink *sink, const struct segment *segment, uint32_t wait_ms)
{
    const uint64_t deadline_us = clock_us() + MS_US(wait_ms);
    if (wait_ms > 0)
        sink->retry_at_us = 0;
    while (!advance(sink, segment) && clock_us() < deadline_us)
        poll(NULL, 0, WAIT_STEP_MS);
}

struct stream_sink *stream_sink_open(const struct sinks_config *config)
{
    struct address address;
    const char *why = address_parse(config->collector, &address);
    if (why) {
        log_say("collector=%s is ignored: %s", config->collector, why);
        return NULL;
    }
    const size_t room = 2 * segment_capacity_for(config->maxsize_bytes);
    struct stream_sink *sink = malloc(sizeof *sink + room);
    if (!sink)
        return NULL;
    *sink = (struct stream_sink){
        .name = strdup(config->collector),
        .token_file = config->token_file ? strdup(config->token_file) : NULL,
        .maxsize_bytes = config->maxsize_bytes,
        .resolver = resolver_new(&address),
        .retry_after_ms = RETRY_MIN_MS,
        .socket.fd = -1,
        .room = room,
    };
    if (!sink->name || !sink->resolver || (config->token_file && !sink->token_file)) {
        stream_sink_close(sink);
        return NULL;
    }
    advance(sink, NULL);
    return sink;
}

void stream_sink_close(struct stream_sink *sink)
{
    if (!sink)
        return;
    descriptor_close(&sink->socket);
    resolver_free(sink->resolver);
    free(sink->token_file);
    free(sink->name);
    free(sink);
}
