#include "proto/token.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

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
