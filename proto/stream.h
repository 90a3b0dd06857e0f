/* What an agent and a collector agree on besides segments: addresses, the token and the greeting.
 *
 * The agent sends a hello, then each segment behind one zero byte. The collector answers the hello with one byte. */
#ifndef OOMEN_PROTO_STREAM_H
#define OOMEN_PROTO_STREAM_H

#include "proto/address.h"
#include "proto/token.h"

#include <stdint.h>

enum {
    HELLO_FIXED_BYTES = 24,
    HELLO_MAX_BYTES = HELLO_FIXED_BYTES + TOKEN_MAX_BYTES,
};

enum stream_answer {
    ANSWER_ACCEPTED = 'A',
    ANSWER_WRONG_TOKEN = 'T',
    ANSWER_NEWER = 'V',
    ANSWER_FULL = 'F',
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

#endif
