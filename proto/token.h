/* The secret that a collector asks of its agents and of HTTP clients. */
#ifndef OOMEN_PROTO_TOKEN_H
#define OOMEN_PROTO_TOKEN_H

#include <stdbool.h>
#include <stddef.h>

enum { TOKEN_MAX_BYTES = 1024 };

struct token {
    size_t size_bytes; /* 0 for none */
    char text[TOKEN_MAX_BYTES + 1];
};

/* Reads a token of one line, without a byte order mark or the white space around it. Returns NULL, or why not. */
const char *token_read(const char *path, struct token *token);

/* Takes the same time wherever the two differ. */
bool token_matches(const struct token *token, const char *text, size_t size_bytes);

#endif
