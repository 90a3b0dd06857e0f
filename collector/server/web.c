#include "collector/server/web.h"

#include "collector/server/metrics.h"
#include "collector/server/reply.h"
#include "collector/server/report_job.h"
#include "collector/server/roster.h"
#include "collector/server/roster_page.h"
#include "collector/server/visitors.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <fcntl.h>
#include <limits.h>
#include <resolv.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    LONGEST_PATH_BYTES = 128,
};

struct web {
    struct evhttp *http;
    struct store *store;
    const struct agents *agents;
    const struct token *token;
    const char *url;
    struct visitors *visitors;
};

/* Pasting brings spaces along. */
static bool is_token(const struct web *web, const char *text, size_t length)
{
    for (; length > 0 && isspace((unsigned char)*text); length--)
        text++;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return token_matches(web->token, text, length);
}

/* As a bearer token, or from a browser's sign-in box. Browsers do not show our words on which of its two fields is
 * meant, so either will do. */
static bool has_token(const struct web *web, struct evhttp_request *request)
{
    const char *header = evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization");
    const char *value = header ? strchr(header, ' ') : NULL;
    if (!value)
        return false;
    if (strncasecmp(header, "Bearer ", strlen("Bearer ")) == 0)
        return is_token(web, value, strlen(value));
    char pair[3 * TOKEN_MAX_BYTES] = {0};
    const bool is_basic = strncasecmp(header, "Basic ", strlen("Basic ")) == 0 &&
                          b64_pton(value, (unsigned char *)pair, sizeof pair - 1) > 0;
    const char *colon = is_basic ? strchr(pair, ':') : NULL;
    return colon &&
           (is_token(web, colon + 1, strlen(colon + 1)) || is_token(web, pair, (size_t)(strrchr(pair, ':') - pair)));
}

/* A web page can point its own host name at 127.0.0.1, and so read a server that trusts loopback. */
static bool is_asked_by_address(struct evhttp_request *request)
{
    const char *host = evhttp_request_get_host(request);
    struct in_addr address;
    return !host || host[0] == '[' || strcasecmp(host, "localhost") == 0 || inet_pton(AF_INET, host, &address) == 1;
}

/* SERVICE-HOST-PID-TIME-ID.trace, from the file's folder and name. */
static void name_download(struct evhttp_request *request, const struct run *run, bool is_whole)
{
    const char *file = strrchr(run->path, '/') + 1;
    char name[PATH_MAX];
    const char *folder = run_folder(run);
    snprintf(name, sizeof name, "%s%.*s-%s", is_whole ? "" : "latest-", (int)(file - 1 - folder), folder, file);
    char *encoded = evhttp_uriencode(name, -1, 0);
    char *value;
    if (encoded && asprintf(&value, "attachment; filename=\"%s\"; filename*=UTF-8''%s", encoded, encoded) >= 0) {
        reply_header(request, "Content-Disposition", value);
        free(value);
    }
    free(encoded);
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
        reply_refuse(request, HTTP_NOTFOUND, "That trace cannot be read any more.");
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
        reply_refuse(request, HTTP_INTERNAL, "Out of memory.");
        return;
    }
    visitors_note_file(web->visitors);
    name_download(request, run, is_whole);
    reply_send(request, HTTP_OK, "application/octet-stream");
}

static bool serve_run(const struct web *web, struct evhttp_request *request, const char *path)
{
    static const struct {
        const char *suffix;
        const char *option;
        const char *type;
    } REPORTS[] = {
        {"", "--html=-", REPLY_HTML}, {"/report.json", "--json", REPLY_JSON}, {"/report.txt", NULL, REPLY_TEXT}};

    char *suffix;
    const struct run *run = store_find(web->store, strtoull(path, &suffix, 16));
    if (!run || !run->path || suffix == path || access(run->path, F_OK) != 0)
        return false;
    for (size_t i = 0; i < sizeof REPORTS / sizeof REPORTS[0]; i++) {
        if (strcmp(suffix, REPORTS[i].suffix) == 0) {
            report_job_start(request, &(struct report_order){run->path, REPORTS[i].option, REPORTS[i].type,
                                                             !run->model && run->is_disconnected});
            return true;
        }
    }
    const bool is_whole = strcmp(suffix, "/whole.trace") == 0;
    if (!is_whole && strcmp(suffix, "/latest.trace") != 0)
        return false;
    send_trace(web, request, run, is_whole);
    return true;
}

static void write_page(const struct web *web, struct evhttp_request *request, const struct listed_run *list)
{
    const char *query = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request));
    struct evkeyvalq fields;
    const char *filter =
        evhttp_parse_query_str(query ? query : "", &fields) == 0 ? evhttp_find_header(&fields, "q") : NULL;
    roster_page_write(evhttp_request_get_output_buffer(request), list, filter ? filter : "",
                      agents_counts(web->agents));
    evhttp_clear_headers(&fields);
}

static bool serve_list(const struct web *web, struct evhttp_request *request, const char *path)
{
    const bool is_metrics = strcmp(path, "/metrics") == 0;
    const bool is_json = strcmp(path, "/jvms.json") == 0;
    if (!is_metrics && !is_json && *path)
        return false;
    struct listed_run *list = store_list(web->store);
    if (!list) {
        reply_refuse(request, HTTP_INTERNAL, "Out of memory.");
        return true;
    }
    struct evbuffer *out = evhttp_request_get_output_buffer(request);
    if (is_metrics)
        metrics_write(out, list, web->store, agents_counts(web->agents), web->url);
    else if (is_json)
        roster_write_json(out, list);
    else
        write_page(web, request, list);
    free(list);
    reply_send(request, HTTP_OK,
               is_metrics ? "text/plain; version=0.0.4; charset=utf-8"
               : is_json  ? REPLY_JSON
                          : REPLY_HTML);
    return true;
}

static bool serve(const struct web *web, struct evhttp_request *request)
{
    static const char RUN_PREFIX[] = "/jvm/";
    const char *asked = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    char path[LONGEST_PATH_BYTES];
    const int length = snprintf(path, sizeof path, "%s", asked ? asked : "");
    if (length >= LONGEST_PATH_BYTES)
        return false;
    if (length > 0 && path[length - 1] == '/')
        path[length - 1] = '\0';
    const bool is_run = strncmp(path, RUN_PREFIX, strlen(RUN_PREFIX)) == 0;
    return is_run ? serve_run(web, request, path + strlen(RUN_PREFIX)) : serve_list(web, request, path);
}

static void on_request(struct evhttp_request *request, void *context)
{
    const struct web *web = context;
    reply_header(request, "Cache-Control", "no-store");
    reply_header(request, "X-Content-Type-Options", "nosniff");
    if (web->token->size_bytes > 0 && !has_token(web, request)) {
        reply_header(request, "WWW-Authenticate",
                     "Basic realm=\"oomen: the password is the token\", charset=\"UTF-8\"");
        reply_refuse(request, HTTP_UNAUTHORIZED,
                     "The token is missing or wrong. It is the line in the collector's --token-file.\n"
                     "In a browser, reload this page and paste it as the password. The user name does not matter.\n"
                     "From a program, send the header \"Authorization: Bearer TOKEN\".");
        return;
    }
    if (web->token->size_bytes == 0 && !is_asked_by_address(request)) {
        reply_refuse(request, HTTP_FORBIDDEN,
                     "Without --token-file, the collector answers only to localhost or its address.");
        return;
    }
    visitors_admit(web->visitors, request);
    if (!serve(web, request))
        reply_refuse(request, HTTP_NOTFOUND,
                     "There is no such page or JVM. A run is forgotten once its trace is moved or deleted.");
}

struct web *web_new(struct evconnlistener *listener, struct store *store, const struct agents *agents,
                    const struct token *token, const char *url)
{
    struct web *web = calloc(1, sizeof *web);
    if (web)
        *web = (struct web){evhttp_new(evconnlistener_get_base(listener)), store, agents, token, url};
    if (web && web->http)
        web->visitors = visitors_new(web->http, listener);
    if (!web || !web->visitors || !evhttp_bind_listener(web->http, listener)) {
        evconnlistener_free(listener);
        web_free(web);
        return NULL;
    }
    evhttp_set_allowed_methods(web->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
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
