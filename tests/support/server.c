#include "tests/support/server.h"

#include "proto/stream.h"

#include <math.h>
#include <stdlib.h>

static const char *word_after(const char *text, const char *lead, const char *stops)
{
    const char *word = strstr(text, lead) + strlen(lead);
    return format("%.*s", (int)strcspn(word, stops), word);
}

struct server server_start(const char *listen, const char *more_arguments)
{
    return server_await(
        oomen_start(format("collect --listen %s --dir traces --http 127.0.0.1:0 %s", listen, more_arguments)));
}

struct server server_await(struct process *process)
{
    process_wait_for(process, "listening for agents on ");
    const char *said = process_err(process);
    return (struct server){process, word_after(said, "agents on ", "\n"),
                           format("http://%s", word_after(said, "http://", "/"))};
}

const char *server_get(const struct server *server, const char *path, const char *curl_options)
{
    if (!has_program("curl"))
        test_skip("curl is not installed");
    return process_must(format("curl -q -s --noproxy '*' --path-as-is -w '\\nstatus %%{http_code}' %s '%s%s'",
                               curl_options, server->url, path))
        ->out;
}

json_t *server_get_json(const struct server *server, const char *path)
{
    const char *answer = server_get(server, path, "");
    ASSERT_HAS(answer, "\nstatus 200");
    return json_loads(answer, JSON_DISABLE_EOF_CHECK, NULL);
}

double server_metric(const struct server *server, const char *name, const char *text)
{
    char *rest = format("%s", server_get(server, "/metrics", ""));
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (strncmp(line, name, strlen(name)) == 0 && strstr(line, text))
            return strtod(strrchr(line, ' '), NULL);
    return NAN;
}

int server_connect(const char *address_text)
{
    struct address address;
    struct endpoints endpoints;
    if (address_parse(address_text, &address) || address_resolve(&address, false, &endpoints))
        test_fail("%s is no address", address_text);
    const int fd = socket(endpoints.items[0].address.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(fd, (const struct sockaddr *)&endpoints.items[0].address, endpoints.items[0].size_bytes) != 0)
        test_fail("cannot connect to %s", address_text);
    return fd;
}
