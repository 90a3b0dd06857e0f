#include "agent/sinks/log.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char PREFIX[] = "[oomen] ";

/* The size in bytes of the C0 or C1 control character at text, or 0. */
static size_t control_bytes(const unsigned char *text)
{
    if (text[0] < ' ' || text[0] == 0x7f)
        return 1;
    return text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0 ? 2 : 0;
}

void log_say(const char *format, ...)
{
    const int saved_errno = errno;
    char text[PIPE_BUF];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    /* One write of at most PIPE_BUF bytes is not interleaved, and does not block on a pipe that poll finds ready. */
    char out[PIPE_BUF];
    size_t size = 0;
    for (const char *next = text; *next && size + sizeof PREFIX < sizeof out;) {
        memcpy(out + size, PREFIX, sizeof PREFIX - 1);
        size += sizeof PREFIX - 1;
        while (*next && *next != '\n' && size + 1 < sizeof out) {
            const size_t control = control_bytes((const unsigned char *)next);
            out[size++] = (char)(control ? '?' : *next);
            next += control ? control : 1;
        }
        out[size++] = '\n';
        next += *next == '\n';
    }
    struct pollfd ready = {.fd = STDERR_FILENO, .events = POLLOUT};
    if (poll(&ready, 1, 0) == 1 && ready.revents == POLLOUT)
        while (write(STDERR_FILENO, out, size) < 0 && errno == EINTR)
            continue;
    errno = saved_errno;
}
