#include "collector/heap/byte_reader.h"

#include "collector/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Small enough to stay in the processor's cache between the kernel's copy and our reading. */
enum { READ_BYTES = 128 << 10 };

bool reader_open(struct byte_reader *reader, int fd)
{
    struct stat file;
    uint8_t magic[2] = {0};
    *reader = (struct byte_reader){fd, .file_bytes = fstat(fd, &file) == 0 ? (uint64_t)file.st_size : 0,
                                   .buffer = malloc(READER_BUFFER_BYTES)};
    reader->next = reader->end = reader->buffer;
    if (!reader->buffer || pread(fd, magic, sizeof magic, 0) < 0 || magic[0] != 0x1F || magic[1] != 0x8B)
        return reader->buffer != NULL;
    const int copy = lseek(fd, 0, SEEK_SET) == 0 ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
    reader->gzip = copy >= 0 ? gzdopen(copy, "r") : NULL;
    if (reader->gzip)
        gzbuffer(reader->gzip, READ_BYTES / 4);
    else if (copy >= 0)
        close(copy);
    return reader->gzip != NULL;
}

void reader_close(struct byte_reader *reader)
{
    if (reader->gzip)
        gzclose(reader->gzip);
    free(reader->buffer);
    *reader = (struct byte_reader){0};
}

static size_t read_more(struct byte_reader *reader, uint8_t *into, size_t size_bytes)
{
    const ssize_t got = reader->gzip ? gzread(reader->gzip, into, (unsigned)size_bytes)
                                     : pread(reader->fd, into, size_bytes, (off_t)reader->end_offset);
    if (got < 0 && !reader->gzip)
        reader->error = errno;
    reader->end_offset += got > 0 ? (uint64_t)got : 0;
    if (reader->task)
        cli_progress(reader->task, reader->gzip ? (size_t)gzoffset(reader->gzip) : reader->end_offset,
                     reader->file_bytes + 1);
    return got > 0 ? (size_t)got : 0;
}

bool reader_fill(struct byte_reader *reader, size_t size_bytes)
{
    size_t held_bytes = (size_t)(reader->end - reader->next);
    memmove(reader->buffer, reader->next, held_bytes);
    const size_t wanted_bytes = size_bytes > READ_BYTES ? size_bytes : READ_BYTES;
    for (size_t got = 1; held_bytes < size_bytes && size_bytes <= READER_BUFFER_BYTES && got > 0; held_bytes += got)
        got = read_more(reader, reader->buffer + held_bytes, wanted_bytes - held_bytes);
    reader->next = reader->buffer;
    reader->end = reader->buffer + held_bytes;
    return held_bytes >= size_bytes;
}

bool reader_seek(struct byte_reader *reader, uint64_t offset)
{
    if (offset <= reader->end_offset && reader->end_offset - offset <= (uint64_t)(reader->end - reader->buffer)) {
        reader->next = reader->end - (reader->end_offset - offset);
        return true;
    }
    reader->next = reader->end = reader->buffer;
    if (!reader->gzip) {
        reader->end_offset = offset;
        return offset <= reader->file_bytes;
    }
    if (offset < reader->end_offset && gzrewind(reader->gzip) == 0)
        reader->end_offset = 0;
    for (size_t got = 1; reader->end_offset < offset && got > 0;)
        got = read_more(reader, reader->buffer,
                        offset - reader->end_offset < READ_BYTES ? offset - reader->end_offset : READ_BYTES);
    return reader->end_offset == offset;
}

bool reader_is_broken(struct byte_reader *reader)
{
    int error = Z_OK;
    if (reader->gzip)
        gzerror(reader->gzip, &error);
    return error != Z_OK;
}
