/* Reads a large file in order, whether it is plain or gzipped. Going back in a gzip file starts it again. */
#ifndef OOMEN_COLLECTOR_HEAP_BYTE_READER_H
#define OOMEN_COLLECTOR_HEAP_BYTE_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { READER_BUFFER_BYTES = 1 << 20 };

struct byte_reader {
    int fd;
    struct gzFile_s *gzip; /* NULL for a plain file */
    uint64_t file_bytes;
    uint64_t end_offset; /* of `end`, in the unpacked bytes */
    const uint8_t *next, *end;
    uint8_t *buffer;
    const char *task; /* shown with its progress, unless NULL */
    int error;        /* the errno of a read that failed */
};

/* Borrows the descriptor. False when out of memory. */
bool reader_open(struct byte_reader *reader, int fd);
void reader_close(struct byte_reader *reader);

/* False if the file ends before that many bytes, which are at most READER_BUFFER_BYTES. */
bool reader_fill(struct byte_reader *reader, size_t size_bytes);

/* False if the file ends before there. */
bool reader_seek(struct byte_reader *reader, uint64_t offset);

/* True once a gzip file has turned out to be cut short or damaged. */
bool reader_is_broken(struct byte_reader *reader);

static inline uint64_t reader_offset(const struct byte_reader *reader)
{
    return reader->end_offset - (uint64_t)(reader->end - reader->next);
}

/* Valid until the next call. NULL if the file ends first. */
static inline const uint8_t *reader_peek(struct byte_reader *reader, size_t size_bytes)
{
    return (size_t)(reader->end - reader->next) >= size_bytes || reader_fill(reader, size_bytes) ? reader->next : NULL;
}

static inline const uint8_t *reader_take(struct byte_reader *reader, size_t size_bytes)
{
    const uint8_t *bytes = reader_peek(reader, size_bytes);
    reader->next += bytes ? size_bytes : 0;
    return bytes;
}

static inline bool reader_skip(struct byte_reader *reader, uint64_t size_bytes)
{
    if ((uint64_t)(reader->end - reader->next) < size_bytes)
        return reader_seek(reader, reader_offset(reader) + size_bytes);
    reader->next += size_bytes;
    return true;
}

#endif
