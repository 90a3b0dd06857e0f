#include "collector/live/fetch.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PATIENCE_S = 10, MAX_BODY_BYTES = 64 * 1024 * 1024, HTTP_PORT = 80 };

struct fetch {
    struct event_base *base;
    int fd;
    const char *why;
};

static const char *status_text(int status)
{
    switch (status) {
    case HTTP_OK:
        return NULL;
    case 0:
        return "no collector answers there";
    case 401:
        return "the token is missing or wrong: see --token-file";
    case 403:
        return "without a token, a collector answers only to localhost or its address";
    case HTTP_NOTFOUND:
        return "there is no such JVM, or that is not an oomen collector";
    default:
        return "the server gave an error";
    }
}

static void on_response(struct evhttp_request *request, void *context)
{
    struct fetch *fetch = context;
    event_base_loopexit(fetch->base, NULL);
    fetch->why = status_text(request ? evhttp_request_get_response_code(request) : 0);
    if (fetch->why)
        return;
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    fetch->fd = memfd_create("oomen", MFD_CLOEXEC);
    while (fetch->fd >= 0 && evbuffer_get_length(body) > 0 && evbuffer_write(body, fetch->fd) > 0)
        continue;
    lseek(fetch->fd, 0, SEEK_SET);
    fetch->why = "out of memory"; /* read only if there is no descriptor */
}

static void get(struct fetch *fetch, const struct evhttp_uri *uri, const char *path, const struct token *token)
{
    const char *host = evhttp_uri_get_host(uri);
    char bare_host[256];
    snprintf(bare_host, sizeof bare_host, "%.*s", (int)strcspn(host + (*host == '['), "]"), host + (*host == '['));
    const int port = evhttp_uri_get_port(uri);
    struct evhttp_connection *connection =
        evhttp_connection_base_new(fetch->base, NULL, bare_host, (uint16_t)(port < 0 ? HTTP_PORT : port));
    struct evhttp_request *request = connection ? evhttp_request_new(on_response, fetch) : NULL;
    if (request) {
        char text[PATH_MAX];
        snprintf(text, sizeof text, "Bearer %s", token->text);
        if (token->size_bytes > 0)
            evhttp_add_header(evhttp_request_get_output_headers(request), "Authorization", text);
        evhttp_add_header(evhttp_request_get_output_headers(request), "Host", host);
        evhttp_connection_set_timeout(connection, PATIENCE_S);
        evhttp_connection_set_max_body_size(connection, MAX_BODY_BYTES);
        snprintf(text, sizeof text, "%s%s", evhttp_uri_get_path(uri), path);
        if (evhttp_make_request(connection, request, EVHTTP_REQ_GET, text) == 0)
            event_base_dispatch(fetch->base);
    }
    if (connection)
        evhttp_connection_free(connection);
}

static void ignore_log(int severity, const char *message)
{
    (void)severity;
    (void)message;
}

int fetch_file(const char *base_url, const char *path, const struct token *token, const char **why)
{
    event_set_log_callback(ignore_log);
    struct fetch fetch = {.base = event_base_new(), .fd = -1, .why = status_text(0)};
    struct evhttp_uri *uri = evhttp_uri_parse(base_url);
    if (!uri || !evhttp_uri_get_host(uri) || !evhttp_uri_get_scheme(uri) || evhttp_uri_get_port(uri) > UINT16_MAX)
        fetch.why = "expected http://HOST:PORT";
    else if (strcasecmp(evhttp_uri_get_scheme(uri), "http") != 0)
        fetch.why = "only http:// is spoken: reach it through a tunnel, such as ssh -L";
    else if (fetch.base)
        get(&fetch, uri, path, token);
    if (uri)
        evhttp_uri_free(uri);
    if (fetch.base)
        event_base_free(fetch.base);
    *why = fetch.why;
    return fetch.fd;
}
