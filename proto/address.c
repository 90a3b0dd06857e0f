#include "proto/address.h"

#include <ctype.h>
#include <netdb.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/un.h>

static const char UNIX_PREFIX[] = "unix:";

const char *address_parse(const char *text, struct address *address)
{
    struct address parsed = {.is_unix = strncasecmp(text, UNIX_PREFIX, sizeof UNIX_PREFIX - 1) == 0};
    size_t host_bytes;
    if (parsed.is_unix) {
        text += sizeof UNIX_PREFIX - 1;
        host_bytes = strlen(text);
        if (host_bytes == 0 || host_bytes >= sizeof((struct sockaddr_un *)NULL)->sun_path)
            return "a socket's path has 1 to 107 bytes";
    } else {
        const char *colon = strrchr(text, ':');
        if (!colon || strchr(text, '/'))
            return "expected unix:PATH or HOST:PORT";
        char *end;
        const unsigned long port = strtoul(colon + 1, &end, 10);
        if (!isdigit((unsigned char)colon[1]) || *end || port > UINT16_MAX)
            return "the port is not a number up to 65535";
        snprintf(parsed.port, sizeof parsed.port, "%hu", (uint16_t)port);
        const bool has_brackets = text[0] == '[' && colon[-1] == ']';
        text += has_brackets;
        host_bytes = (size_t)(colon - has_brackets - text);
        if (host_bytes >= sizeof parsed.host)
            return "the host's name is longer than 255 bytes";
    }
    memcpy(parsed.host, text, host_bytes);
    if (host_bytes == 0)
        snprintf(parsed.host, sizeof parsed.host, "127.0.0.1");
    *address = parsed;
    return NULL;
}

static void add_endpoint(struct endpoints *endpoints, const void *address, socklen_t size_bytes)
{
    memcpy(&endpoints->items[endpoints->count].address, address, size_bytes);
    endpoints->items[endpoints->count++].size_bytes = size_bytes;
}

const char *address_resolve(const struct address *address, bool may_block, struct endpoints *endpoints)
{
    if (address->is_unix) {
        struct sockaddr_un path = {.sun_family = AF_UNIX};
        memcpy(path.sun_path, address->host, sizeof path.sun_path - 1);
        endpoints->count = 0;
        add_endpoint(endpoints, &path, sizeof path);
        return NULL;
    }
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM,
                                   .ai_flags = AI_NUMERICSERV | (may_block ? 0 : AI_NUMERICHOST)};
    struct addrinfo *found;
    const int error = getaddrinfo(address->host, address->port, &hints, &found);
    if (error)
        return gai_strerror(error);
    endpoints->count = 0;
    for (const struct addrinfo *one = found; one && endpoints->count < ADDRESS_MAX_ENDPOINTS; one = one->ai_next)
        add_endpoint(endpoints, one->ai_addr, one->ai_addrlen);
    freeaddrinfo(found);
    return NULL;
}
