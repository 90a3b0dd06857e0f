/* Answers to HTTP requests. libevent 2.1 would send a body even for HEAD, so every answer goes through here. */
#ifndef OOMEN_COLLECTOR_SERVER_REPLY_H
#define OOMEN_COLLECTOR_SERVER_REPLY_H

#include <event2/http.h>

#define REPLY_HTML "text/html; charset=utf-8"
#define REPLY_TEXT "text/plain; charset=utf-8"
#define REPLY_JSON "application/json"

void reply_header(struct evhttp_request *request, const char *name, const char *value);

/* Sends what is in the request's output buffer. Both give up the request. */
void reply_send(struct evhttp_request *request, int status, const char *type);
void reply_refuse(struct evhttp_request *request, int status, const char *why);

#endif
