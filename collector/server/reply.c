#include "collector/server/reply.h"

#include <event2/buffer.h>
#include <stdio.h>

void reply_header(struct evhttp_request *request, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

void reply_send(struct evhttp_request *request, int status, const char *type)
{
    reply_header(request, "Content-Type", type);
    if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD) {
        struct evbuffer *body = evhttp_request_get_output_buffer(request);
        char length[sizeof "18446744073709551615"];
        snprintf(length, sizeof length, "%zu", evbuffer_get_length(body));
        reply_header(request, "Content-Length", length);
        evbuffer_drain(body, evbuffer_get_length(body));
    }
    evhttp_send_reply(request, status, NULL, NULL);
}

void reply_refuse(struct evhttp_request *request, int status, const char *why)
{
    evbuffer_add_printf(evhttp_request_get_output_buffer(request), "%s\n", why);
    reply_send(request, status, REPLY_TEXT);
}
