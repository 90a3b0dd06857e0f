/* What an agent and a collector agree on besides segments: addresses, the token and the greeting.
 *
 * The agent sends a hello, then each segment behind one zero byte. The collector answers the hello with one byte. */
#ifndef OOMEN_PROTO_STREAM_H
#define OOMEN_PROTO_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>

enum {
    TOKEN_MAX_BYTES = 1024,
    HELLO_FIXED_BYTES = 24,
    HELLO_MAX_BYTES = HELLO_FIXED_BYTES + TOKEN_MAX_BYTES,
    ADDRESS_MAX_ENDPOINTS = 4,
};

enum stream_answer {
    ANSWER_ACCEPTED = 'A',
    ANSWER_WRONG_TOKEN = 'T',
    ANSWER_NEWER = 'V',
    ANSWER_FULL = 'F',
};

struct token {
    size_t size_bytes; /* 0 for none */
    char text[TOKEN_MAX_BYTES + 1];
};

struct hello {
    uint64_t maxsize_bytes;
    struct token token;
};

enum hello_status { HELLO_SOUND, HELLO_INCOMPLETE, HELLO_FOREIGN, HELLO_NEWER };

/* Returns the size. */
size_t hello_encode(const struct hello *hello, uint8_t bytes[HELLO_MAX_BYTES]);

/* A sound hello takes HELLO_FIXED_BYTES and its token's size. */
enum hello_status hello_decode(const uint8_t *data, size_t size_bytes, struct hello *hello);

/* Reads a token of one line, without a byte order mark or the white space around it. Returns NULL, or why not. */
const char *token_read(const char *path, struct token *token);

/* Takes the same time wherever the two differ. */
bool token_matches(const struct token *token, const char *text, size_t size_bytes);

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
