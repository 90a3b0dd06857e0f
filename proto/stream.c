#include "proto/stream.h"

#include "proto/endian.h"
#include "proto/frame.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/un.h>
#include <unistd.h>

enum { VERSION_AT = 8, TOKEN_SIZE_AT = 12, MAXSIZE_AT = 16 };

static const uint8_t MAGIC[8] = {0x89, 'O', 'O', 'M', 'E', 'N', 'H', 'I'};
static const char UNIX_PREFIX[] = "unix:";
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

size_t hello_encode(const struct hello *hello, uint8_t bytes[HELLO_MAX_BYTES])
{
    memcpy(bytes, MAGIC, sizeof MAGIC);
    endian_store(bytes + VERSION_AT, 4, FORMAT_VERSION);
    endian_store(bytes + TOKEN_SIZE_AT, 4, hello->token.size_bytes);
    endian_store(bytes + MAXSIZE_AT, 8, hello->maxsize_bytes);
    memcpy(bytes + HELLO_FIXED_BYTES, hello->token.text, hello->token.size_bytes);
    return HELLO_FIXED_BYTES + hello->token.size_bytes;
}

enum hello_status hello_decode(const uint8_t *data, size_t size_bytes, struct hello *hello)
{
    if (memcmp(data, MAGIC, size_bytes < sizeof MAGIC ? size_bytes : sizeof MAGIC) != 0)
        return HELLO_FOREIGN;
    if (size_bytes < HELLO_FIXED_BYTES)
        return HELLO_INCOMPLETE;
    if (endian_load(data + VERSION_AT, 4) > FORMAT_VERSION)
        return HELLO_NEWER;
    const size_t token_bytes = endian_load(data + TOKEN_SIZE_AT, 4);
    if (token_bytes > TOKEN_MAX_BYTES)
        return HELLO_FOREIGN;
    if (size_bytes < HELLO_FIXED_BYTES + token_bytes)
        return HELLO_INCOMPLETE;
    *hello = (struct hello){.maxsize_bytes = endian_load(data + MAXSIZE_AT, 8), .token.size_bytes = token_bytes};
    memcpy(hello->token.text, data + HELLO_FIXED_BYTES, token_bytes);
    return HELLO_SOUND;
}

const char *token_read(const char *path, struct token *token)
{
    char text[2 * TOKEN_MAX_BYTES];
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return strerror(errno);
    const ssize_t got = read(fd, text, sizeof text);
    const int error = errno;
    close(fd);
    if (got < 0)
        return strerror(error);

    size_t end = (size_t)got;
    size_t start = end >= strlen(BYTE_ORDER_MARK) && !memcmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK))
                       ? strlen(BYTE_ORDER_MARK)
                       : 0;
    while (start < end && isspace((unsigned char)text[start]))
        start++;
    while (end > start && isspace((unsigned char)text[end - 1]))
        end--;
    if (end - start > TOKEN_MAX_BYTES || (size_t)got == sizeof text)
        return "the token is longer than 1,024 bytes";
    if (start == end)
        return "the file is empty";
    /* No HTTP header could carry these. */
    if (memchr(text + start, '\0', end - start))
        return "the file is binary or UTF-16: save the token as UTF-8 text";
    if (memchr(text + start, '\n', end - start) || memchr(text + start, '\r', end - start))
        return "the file has more than one line";
    *token = (struct token){.size_bytes = end - start};
    memcpy(token->text, text + start, end - start);
    return NULL;
}

bool token_matches(const struct token *token, const char *text, size_t size_bytes)
{
    volatile size_t difference = token->size_bytes ^ size_bytes;
    for (size_t i = 0; i < size_bytes && i < TOKEN_MAX_BYTES; i++)
        difference |= (unsigned char)(token->text[i] ^ text[i]);
    return difference == 0;
}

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
