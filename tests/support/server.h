/* A real collector for a test, with its traces in traces/ and its HTTP side on a free loopback port. */
#ifndef OOMEN_TESTS_SUPPORT_SERVER_H
#define OOMEN_TESTS_SUPPORT_SERVER_H

#include "tests/support/process.h"

#define SERVER_SOCKET "unix:oomen.sock"
#define SERVER_TRACES "traces/*/*.trace"

struct server {
    struct process *process;
    const char *address; /* for the agent's collector= */
    const char *url;     /* with no slash at its end */
};

/* Return once it listens. server_await takes one that was started in another way. */
struct server server_start(const char *listen, const char *more_arguments);
struct server server_await(struct process *process);

/* The body of the answer, and after it a line such as "status 200". curl_options may be "". */
const char *server_get(const struct server *server, const char *path, const char *curl_options);
json_t *server_get_json(const struct server *server, const char *path);

/* The first sample in /metrics whose line starts with the name and holds the text; NAN if there is none. */
double server_metric(const struct server *server, const char *name, const char *text);

/* A blocking connection to an address such as "unix:PATH" or "HOST:PORT". */
int server_connect(const char *address_text);

#endif
