#include "collector/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = SEGMENT_MIN_BYTES };

static const uint64_t MAX_BYTES = (uint64_t)TRACE_MAX_SLOTS * SEGMENT_MAX_BYTES;

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *spool_name(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

int spool_open_nameless(void)
{
    const char *folder = getenv("TMPDIR");
    const int fd = open(folder && *folder ? folder : "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return fd >= 0 ? fd : memfd_create("trace", MFD_CLOEXEC);
}

static enum trace_status check_start(int fd)
{
    struct trace_reader *reader = NULL;
    const enum trace_status status = trace_reader_open(fd, &reader);
    trace_reader_free(reader);
    return status;
}

/* Blocks of zeros, as in the unused part of a slot, become holes. */
static enum trace_status copy_all(gzFile input, struct spool *copy)
{
    uint8_t block[BLOCK_BYTES];
    uint64_t size_bytes = 0;
    enum trace_status status = TRACE_OK;
    for (int got_bytes; status == TRACE_OK && (got_bytes = gzread(input, block, sizeof block)) > 0;) {
        if (!bytes_are_zero(block, (size_t)got_bytes) &&
            pwrite(copy->fd, block, (size_t)got_bytes, (off_t)size_bytes) != got_bytes)
            return TRACE_UNREADABLE;
        size_bytes += (uint64_t)got_bytes;
        if (ftruncate(copy->fd, (off_t)size_bytes) != 0)
            return TRACE_UNREADABLE;
        status = size_bytes > MAX_BYTES                           ? TRACE_TOO_LARGE
                 : size_bytes == TRACE_SEARCH_BYTES + BLOCK_BYTES ? check_start(copy->fd)
                                                                  : TRACE_OK;
    }
    int error;
    gzerror(input, &error);
    copy->is_cut = error != Z_OK;
    return error == Z_ERRNO ? TRACE_UNREADABLE : copy->is_cut && size_bytes < HEADER_BYTES ? TRACE_BAD_GZIP : status;
}

/* Takes over fd. zlib passes on as they are the bytes that are not compressed. */
static struct spool make_copy(int fd)
{
    struct spool copy = {.fd = spool_open_nameless(), .status = TRACE_UNREADABLE};
    gzFile input = copy.fd >= 0 ? gzdopen(fd, "r") : NULL;
    if (input)
        copy.status = copy_all(input, &copy);
    const int error = errno;
    if (input)
        gzclose(input);
    else
        close(fd);
    if (copy.status != TRACE_OK && copy.fd >= 0) {
        close(copy.fd);
        copy.fd = -1;
    }
    errno = error;
    return copy;
}

static bool is_gzip(int fd)
{
    uint8_t magic[2];
    return pread(fd, magic, sizeof magic, 0) == sizeof magic && magic[0] == 0x1F && magic[1] == 0x8B;
}

static struct spool adopt(int fd)
{
    struct stat file;
    if (fd < 0)
        return (struct spool){-1, TRACE_UNREADABLE};
    const bool is_stream = fstat(fd, &file) == 0 && (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode));
    if (is_stream)
        fcntl(fd, F_SETFL, 0);
    return is_stream || is_gzip(fd) ? make_copy(fd) : (struct spool){fd, TRACE_OK};
}

struct spool spool_open(const char *path)
{
    /* Without O_NONBLOCK, opening a named pipe that has no writer would wait for ever. */
    if (!is_standard_input(path))
        return adopt(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    static struct spool input = {.fd = -1};
    if (input.fd < 0)
        input = adopt(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
    struct spool again = input;
    if (input.fd >= 0 && (again.fd = fcntl(input.fd, F_DUPFD_CLOEXEC, 0)) < 0)
        again.status = TRACE_UNREADABLE;
    return again;
}
