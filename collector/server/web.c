#include "collector/server/web.h"

#include "collector/server/metrics.h"
#include "collector/server/report_job.h"
#include "collector/server/roster.h"
#include "collector/server/visitors.h"

#include <arpa/inet.h>
#include <event2/http.h>
#include <fcntl.h>
#include <resolv.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
};

static const char HTML[] = "text/html; charset=utf-8";
static const char JSON[] = "application/json";
static const char TEXT[] = "text/plain; charset=utf-8";
static const char BYTES[] = "application/octet-stream";

struct web {
    struct evhttp *http;
    struct store *store;
    const struct agents *agents;
    const struct token *token;
    struct visitors *visitors;
};

static void set_header(struct evhttp_request *request, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

static void refuse(struct evhttp_request *request, int status, const char *why)
{
    set_header(request, "Content-Type", TEXT);
    evbuffer_add_printf(evhttp_request_get_output_buffer(request), "%s\n", why);
    evhttp_send_reply(request, status, NULL, NULL);
}

/* As a bearer token, or from a browser as the password of any user. */
static bool has_token(const struct web *web, struct evhttp_request *request)
{
    const char *header = evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization");
    const char *value = header ? strchr(header, ' ') : NULL;
    if (!value)
        return false;
    value += strspn(value, " ");
    if (strncasecmp(header, "Bearer ", strlen("Bearer ")) == 0)
        return token_matches(web->token, value, strlen(value));
    char pair[2 * TOKEN_MAX_BYTES] = {0};
    const bool is_basic = strncasecmp(header, "Basic ", strlen("Basic ")) == 0 &&
                          b64_pton(value, (unsigned char *)pair, sizeof pair - 1) > 0;
    const char *colon = is_basic ? strchr(pair, ':') : NULL;
    return colon && token_matches(web->token, colon + 1, strlen(colon + 1));
}

/* A web page can point its own host name at 127.0.0.1, and so read a server that trusts loopback. */
static bool is_asked_by_address(struct evhttp_request *request)
{
    const char *host = evhttp_request_get_host(request);
    struct in_addr address;
    return !host || host[0] == '[' || strcasecmp(host, "localhost") == 0 || inet_pton(AF_INET, host, &address) == 1;
}

/* The whole file, or only its newest segment, which is a trace by itself. */
static void send_trace(const struct web *web, struct evhttp_request *request, const struct run *run, bool is_whole)
{
    const int fd = open(run->path, O_RDONLY | O_CLOEXEC);
    struct trace_reader *reader;
    struct stat file;
    if (fd < 0 || fstat(fd, &file) != 0 || trace_reader_open(fd, &reader) != TRACE_OK) {
        if (fd >= 0)
            close(fd);
        refuse(request, HTTP_NOTFOUND, "That trace cannot be read any more.");
        return;
    }
    const struct trace_segment *newest = trace_reader_segment(reader, trace_reader_count(reader) - 1);
    const off_t slot_bytes = newest->header.capacity_bytes;
    const off_t from_bytes = is_whole ? 0 : newest->slot * slot_bytes;
    const off_t rest_bytes = file.st_size - from_bytes;
    trace_reader_free(reader);

    /* Sent from the file by the kernel, so that a slow client costs no memory. */
    struct evbuffer *out = evhttp_request_get_output_buffer(request);
    evbuffer_set_flags(out, EVBUFFER_FLAG_DRAINS_TO_FD);
    if (evbuffer_add_file(out, fd, from_bytes, is_whole || rest_bytes < slot_bytes ? rest_bytes : slot_bytes) != 0) {
        close(fd);
        refuse(request, HTTP_INTERNAL, "Out of memory.");
        return;
    }
    visitors_note_file(web->visitors);
    set_header(request, "Content-Type", BYTES);
    evhttp_send_reply(request, HTTP_OK, NULL, NULL);
}

static bool serve_run(const struct web *web, struct evhttp_request *request, const char *path)
{
    static const struct {
        const char *suffix;
        const char *option;
        const char *type;
    } REPORTS[] = {{"", "--html=-", HTML}, {"/report.json", "--json", JSON}, {"/report.txt", NULL, TEXT}};

    char *suffix;
    const struct run *run = store_find(web->store, strtoull(path, &suffix, 16));
    if (!run || !run->path || suffix == path)
        return false;
    for (size_t i = 0; i < sizeof REPORTS / sizeof REPORTS[0]; i++) {
        if (strcmp(suffix, REPORTS[i].suffix) == 0) {
            set_header(request, "Content-Type", REPORTS[i].type);
            report_job_start(request, run->path, REPORTS[i].option);
            return true;
        }
    }
    const bool is_whole = strcmp(suffix, "/whole.trace") == 0;
    if (!is_whole && strcmp(suffix, "/latest.trace") != 0)
        return false;
    send_trace(web, request, run, is_whole);
    return true;
}

static bool serve_list(const struct web *web, struct evhttp_request *request, const char *path)
{
    const bool is_metrics = strcmp(path, "/metrics") == 0;
    const bool is_json = strcmp(path, "/jvms.json") == 0;
    if (!is_metrics && !is_json && strcmp(path, "/") != 0)
        return false;
    struct run **list = store_list(web->store);
    if (!list) {
        refuse(request, HTTP_INTERNAL, "Out of memory.");
        return true;
    }
    struct evbuffer *out = evhttp_request_get_output_buffer(request);
    if (is_metrics)
        metrics_write(out, list, web->store, agents_counts(web->agents));
    else if (is_json)
        roster_write_json(out, list);
    else
        roster_write_html(out, list);
    free(list);
    set_header(request, "Content-Type",
               is_metrics ? "text/plain; version=0.0.4; charset=utf-8"
               : is_json  ? JSON
                          : HTML);
    evhttp_send_reply(request, HTTP_OK, NULL, NULL);
    return true;
}

static void on_request(struct evhttp_request *request, void *context)
{
    static const char RUN_PREFIX[] = "/jvm/";
    const struct web *web = context;
    set_header(request, "Cache-Control", "no-store");
    set_header(request, "X-Content-Type-Options", "nosniff");
    if (web->token->size_bytes > 0 && !has_token(web, request)) {
        set_header(request, "WWW-Authenticate", "Basic realm=\"oomen: the password is the token\"");
        refuse(request, HTTP_UNAUTHORIZED, "The token is missing or wrong.");
        return;
    }
    if (web->token->size_bytes == 0 && !is_asked_by_address(request)) {
        refuse(request, HTTP_FORBIDDEN,
               "Without --token-file, the collector answers only to localhost or its address.");
        return;
    }
    visitors_admit(web->visitors, request);
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    if (!path || !*path)
        path = "/";
    const bool is_run = strncmp(path, RUN_PREFIX, strlen(RUN_PREFIX)) == 0;
    if (!(is_run ? serve_run(web, request, path + strlen(RUN_PREFIX)) : serve_list(web, request, path)))
        refuse(request, HTTP_NOTFOUND, "There is no such page or JVM.");
}

struct web *web_new(struct evconnlistener *listener, struct store *store, const struct agents *agents,
                    const struct token *token)
{
    struct web *web = calloc(1, sizeof *web);
    if (web)
        *web = (struct web){evhttp_new(evconnlistener_get_base(listener)), store, agents, token};
    if (web && web->http)
        web->visitors = visitors_new(web->http, listener);
    if (!web || !web->visitors || !evhttp_bind_listener(web->http, listener)) {
        evconnlistener_free(listener);
        web_free(web);
        return NULL;
    }
    evhttp_set_allowed_methods(web->http, EVHTTP_REQ_GET);
    evhttp_set_gencb(web->http, on_request, web);
    return web;
}

void web_free(struct web *web)
{
    if (!web)
        return;
    if (web->http)
        evhttp_free(web->http);
    visitors_free(web->visitors);
    free(web);
}
