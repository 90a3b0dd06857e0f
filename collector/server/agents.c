#include "collector/server/agents.h"

#include "collector/cli.h"
#include "collector/server/intake.h"

#include <errno.h>
#include <event2/event.h>
#include <inttypes.h>
#include <unistd.h>
#include <utlist.h>

enum {
    READ_BYTES = 64 * 1024,
    COMPLAINT_GAP_MS = 1000, /* a crowd of bad clients must not fill the log */
    WRITE_RETRY_MS = 3000,
};

static const uint64_t MAXSIZE_LIMIT_BYTES = 1024ULL * 1024 * 1024;

struct connection {
    struct agents *agents;
    int fd;
    struct event *readable;
    struct intake *intake;
    uint64_t opened_ms;
    uint64_t failing_since_ms; /* of writes to its trace, or 0 */
    uint64_t maxsize_bytes;    /* 0 until it is greeted */
    struct run *run;
    struct connection *prev;
    struct connection *next;
};

struct agents {
    struct store *store;
    const struct token *token;
    struct agents_limits limits;
    struct unpacker *unpacker;
    struct connection *greeted;
    struct connection *ungreeted; /* oldest first */
    uint64_t ungreeted_count;
    uint64_t complained_ms;
    struct agents_counts counts;
    uint8_t buffer[READ_BYTES];
};

/* The reason for closing a connection so that its agent will resend what could not be written. */
static const char RESEND[] = "resend";

static void complain(struct agents *agents, const char *what, const char *why)
{
    if (agents->complained_ms != 0 && cli_now_ms() - agents->complained_ms < COMPLAINT_GAP_MS)
        return;
    agents->complained_ms = cli_now_ms();
    cli_note("%s: %s", what, why);
}

static void leave_ungreeted(struct connection *connection)
{
    DL_DELETE(connection->agents->ungreeted, connection);
    connection->agents->ungreeted_count--;
}

static void hang_up(struct connection *connection, bool has_vanished)
{
    struct agents *agents = connection->agents;
    struct run *run = connection->run;
    if (run)
        run_disconnect(run, has_vanished);
    if (run && run->path && has_vanished)
        cli_note("%s %s (%s): %s", run->summary.service, run->summary.ending == MODEL_EXITED ? "exited" : "vanished",
                 summary_rank_key(run->summary.rank), run->path);
    if (connection->maxsize_bytes > 0) {
        DL_DELETE(agents->greeted, connection);
        agents->counts.connected--;
    } else {
        leave_ungreeted(connection);
    }
    if (connection->readable)
        event_free(connection->readable);
    intake_free(connection->intake);
    close(connection->fd);
    free(connection);
}

static void refuse(struct connection *connection, const char *why)
{
    connection->agents->counts.refused++;
    connection->agents->counts.refusal = why;
    connection->agents->counts.refused_at = time(NULL);
    complain(connection->agents, "closed an agent's connection", why);
    hang_up(connection, false);
}

static const char *answer(const struct connection *connection, enum stream_answer code, const char *why)
{
    send(connection->fd, &(uint8_t){(uint8_t)code}, 1, MSG_NOSIGNAL);
    return why;
}

static const char *on_hello(void *context, const struct hello *hello)
{
    struct connection *connection = context;
    struct agents *agents = connection->agents;
    if (!hello)
        return answer(connection, ANSWER_NEWER, "it is newer than this collector");
    if (agents->token->size_bytes > 0 && !token_matches(agents->token, hello->token.text, hello->token.size_bytes))
        return answer(connection, ANSWER_WRONG_TOKEN, "its token is missing or wrong");
    if (hello->maxsize_bytes < TRACE_MIN_BYTES)
        return "its maxsize is too small for a trace";
    if (agents->counts.connected >= agents->limits.greeted)
        return answer(connection, ANSWER_FULL, "there are already as many as --max-agents allows");

    leave_ungreeted(connection);
    DL_APPEND(agents->greeted, connection);
    agents->counts.connected++;
    connection->maxsize_bytes = hello->maxsize_bytes < MAXSIZE_LIMIT_BYTES ? hello->maxsize_bytes : MAXSIZE_LIMIT_BYTES;
    event_add(connection->readable, &(struct timeval){.tv_sec = AGENT_SILENCE_S});
    return answer(connection, ANSWER_ACCEPTED, NULL);
}

static int join_run(struct connection *connection, uint64_t run_id)
{
    struct store *store = connection->agents->store;
    struct run *run = store_claim(store, run_id);
    if (!run)
        return ENOMEM;
    /* The agent has given up on its earlier connection, which we may not have noticed yet. */
    if (run->connection)
        hang_up(run->connection, false);
    const int error = run_connect(run, store->directory, connection->maxsize_bytes);
    if (!error) {
        run->connection = connection;
        connection->run = run;
    }
    return error;
}

static int write_frames(struct connection *connection, const struct segment_header *header, size_t offset_bytes,
                        const uint8_t *data, size_t size_bytes)
{
    const struct agents *agents = connection->agents;
    struct run *run = connection->run;
    const uint64_t share_bytes = agents->store->share_bytes;
    trace_writer_set_cap(run->writer,
                         share_bytes < connection->maxsize_bytes ? share_bytes : connection->maxsize_bytes);
    const bool was_named = run->is_named;
    const int error = run_take(run, agents->store->directory, agents->unpacker, header, offset_bytes, data, size_bytes);
    if (run->is_named && !was_named)
        cli_note("recording %s", run->path);
    return error;
}

static const char *on_frames(void *context, const struct segment_header *header, size_t offset_bytes,
                             const uint8_t *data, size_t size_bytes)
{
    struct connection *connection = context;
    if (header->capacity_bytes > connection->maxsize_bytes / (TRACE_MIN_BYTES / SEGMENT_MIN_BYTES))
        return "its segments are too large for its maxsize";
    int error = connection->run ? 0 : join_run(connection, header->run_id);
    if (!error)
        error = write_frames(connection, header, offset_bytes, data, size_bytes);
    if (!error) {
        connection->failing_since_ms = 0;
        return NULL;
    }
    if (connection->failing_since_ms == 0) {
        connection->failing_since_ms = cli_now_ms();
        connection->agents->counts.write_failures++;
        complain(connection->agents, "cannot write a trace",
                 error == ENOENT ? "it was deleted or moved" : strerror(error));
    }
    /* On a full disk the connection still feeds the metrics, so it is kept for a while. */
    const bool gives_up =
        !connection->run || error == ENOENT || cli_now_ms() - connection->failing_since_ms > WRITE_RETRY_MS;
    return gives_up ? RESEND : NULL;
}

static void on_readable(evutil_socket_t fd, short events, void *context)
{
    struct connection *connection = context;
    struct agents *agents = connection->agents;
    /* Read even on a timeout: it may be the collector that was stopped. */
    const ssize_t got = recv(fd, agents->buffer, sizeof agents->buffer, 0);
    const bool is_idle = got < 0 && (errno == EAGAIN || errno == EINTR);
    if (got <= 0 && !is_idle) {
        hang_up(connection, true);
        return;
    }
    const size_t got_bytes = is_idle ? 0 : (size_t)got;
    agents->counts.received_bytes += got_bytes;
    const char *why = intake_feed(connection->intake, agents->buffer, got_bytes);
    if (!why && connection->maxsize_bytes == 0 && cli_now_ms() - connection->opened_ms >= AGENT_HELLO_S * 1000)
        why = "it sent no hello in time";
    else if (is_idle && (events & EV_TIMEOUT) && connection->maxsize_bytes > 0)
        why = "it has been silent for two minutes";
    if (why == RESEND)
        hang_up(connection, false);
    else if (why)
        refuse(connection, why);
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *peer, int peer_bytes,
                      void *context)
{
    static const struct intake_handler HANDLER = {on_hello, on_frames};
    struct agents *agents = context;
    (void)peer;
    (void)peer_bytes;
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        close(fd);
        return;
    }
    *connection = (struct connection){
        .agents = agents,
        .fd = fd,
        .readable = event_new(evconnlistener_get_base(listener), fd, EV_READ | EV_PERSIST, on_readable, connection),
        .intake = intake_new(&HANDLER, connection),
        .opened_ms = cli_now_ms(),
    };
    DL_APPEND(agents->ungreeted, connection);
    agents->ungreeted_count++;
    if (!connection->readable || !connection->intake || event_add(connection->readable, &(struct timeval){.tv_sec = 1}))
        refuse(connection, "out of memory");
    else /* After a restart all agents wait at once, each with its hello already sent. */
        on_readable(fd, EV_READ, connection);
    /* Those who never speak must not lock out those who do. */
    if (agents->ungreeted_count > agents->limits.ungreeted)
        refuse(agents->ungreeted, "too many connections have sent no hello");
}

struct agents *agents_new(struct evconnlistener *listener, struct store *store, const struct token *token,
                          struct agents_limits limits)
{
    struct agents *agents = calloc(1, sizeof *agents);
    if (!agents || !(agents->unpacker = unpacker_new())) {
        free(agents);
        return NULL;
    }
    agents->store = store;
    agents->token = token;
    agents->limits = limits;
    evconnlistener_set_cb(listener, on_accept, agents);
    return agents;
}

static void hang_up_all(struct connection *list)
{
    struct connection *connection;
    struct connection *next;
    DL_FOREACH_SAFE (list, connection, next)
        hang_up(connection, false);
}

void agents_free(struct agents *agents)
{
    if (!agents)
        return;
    hang_up_all(agents->greeted);
    hang_up_all(agents->ungreeted);
    unpacker_free(agents->unpacker);
    free(agents);
}

const struct agents_counts *agents_counts(const struct agents *agents)
{
    return &agents->counts;
}
