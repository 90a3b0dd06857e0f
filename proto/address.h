/* Where a collector listens, as the user types it and as sockets take it. */
#ifndef OOMEN_PROTO_ADDRESS_H
#define OOMEN_PROTO_ADDRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

enum { ADDRESS_MAX_ENDPOINTS = 4 };

struct address {
    bool is_unix;
    char host[256]; /* or the socket's path */
    char port[6];
};

struct endpoints {
    size_t count;
    struct {
        struct sockaddr_storage address;
        socklen_t size_bytes;
    } items[ADDRESS_MAX_ENDPOINTS];
};

/* Takes unix:PATH, HOST:PORT or [IPV6]:PORT; an empty host is loopback. Returns NULL, or why not. */
const char *address_parse(const char *text, struct address *address);

/* Returns NULL, or why not. With may_block false it refuses a name that would have to be looked up. */
const char *address_resolve(const struct address *address, bool may_block, struct endpoints *endpoints);

#endif
