#include "proto/trace_reader.h"

#include "proto/unpacker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct trace_reader {
    int fd;
    struct trace_segment *segments;
    size_t count;
    struct trace_damage bad_headers;
    uint8_t *buffer;
    struct unpacker *unpacker;
};

static void note_damage(struct trace_damage *damage, uint64_t at_bytes)
{
    if (damage->damaged_segments++ == 0 || at_bytes < damage->first_at_bytes)
        damage->first_at_bytes = at_bytes;
}

static enum header_status read_header(int fd, uint64_t at_bytes, struct segment_header *header)
{
    uint8_t bytes[HEADER_BYTES] = {0};
    const ssize_t got_bytes = pread(fd, bytes, sizeof bytes, (off_t)at_bytes);
    const enum header_status status = header_decode(bytes, header);
    return got_bytes < 0 || (status == HEADER_SOUND && got_bytes < HEADER_BYTES) ? HEADER_DAMAGED : status;
}

/* Any sound header tells the run and the size of the slots. */
static enum trace_status find_sound_header(int fd, struct segment_header *header)
{
    const enum header_status first = read_header(fd, 0, header);
    if (first == HEADER_SOUND)
        return TRACE_OK;
    for (uint64_t at_bytes = SEGMENT_MIN_BYTES; at_bytes <= TRACE_SEARCH_BYTES; at_bytes += SEGMENT_MIN_BYTES)
        if (read_header(fd, at_bytes, header) == HEADER_SOUND && at_bytes % header->capacity_bytes == 0)
            return TRACE_OK;
    return first == HEADER_NEWER ? TRACE_NEWER : first == HEADER_DAMAGED ? TRACE_RUINED : TRACE_FOREIGN;
}

static int by_sequence(const void *left, const void *right)
{
    const uint32_t a = ((const struct trace_segment *)left)->header.sequence;
    const uint32_t b = ((const struct trace_segment *)right)->header.sequence;
    return (a > b) - (a < b);
}

static void list_segments(struct trace_reader *reader, const struct segment_header *known, uint32_t slots)
{
    for (uint32_t slot = 0; slot < slots; slot++) {
        const uint64_t at_bytes = (uint64_t)slot * known->capacity_bytes;
        struct segment_header header;
        const enum header_status status = read_header(reader->fd, at_bytes, &header);
        if (status == HEADER_SOUND && header.run_id == known->run_id && header.capacity_bytes == known->capacity_bytes)
            reader->segments[reader->count++] = (struct trace_segment){header, slot};
        else if (status != HEADER_VACANT || slot == 0)
            note_damage(&reader->bad_headers, at_bytes);
    }
    qsort(reader->segments, reader->count, sizeof *reader->segments, by_sequence);
}

enum trace_status trace_reader_open(int fd, struct trace_reader **reader)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return TRACE_UNREADABLE;
    if (!S_ISREG(file.st_mode))
        return S_ISDIR(file.st_mode) ? TRACE_DIRECTORY : TRACE_NOT_A_FILE;
    if (file.st_size == 0)
        return TRACE_EMPTY;
    struct segment_header known;
    const enum trace_status status = find_sound_header(fd, &known);
    if (status != TRACE_OK)
        return status;
    const uint64_t slots = ((uint64_t)file.st_size + known.capacity_bytes - 1) / known.capacity_bytes;
    if (slots > TRACE_MAX_SLOTS)
        return TRACE_TOO_LARGE;

    struct trace_reader *opened = calloc(1, sizeof *opened);
    if (!opened)
        return TRACE_UNREADABLE;
    opened->fd = fd;
    opened->segments = calloc(slots, sizeof *opened->segments);
    opened->buffer = malloc(known.capacity_bytes);
    opened->unpacker = unpacker_new();
    const bool has_memory = opened->segments && opened->buffer && opened->unpacker;
    if (has_memory)
        list_segments(opened, &known, (uint32_t)slots);
    if (opened->count == 0) {
        trace_reader_free(opened);
        return has_memory ? TRACE_RUINED : TRACE_UNREADABLE;
    }
    *reader = opened;
    return TRACE_OK;
}

void trace_reader_free(struct trace_reader *reader)
{
    if (!reader)
        return;
    unpacker_free(reader->unpacker);
    free(reader->buffer);
    free(reader->segments);
    free(reader);
}

const char *trace_status_text(enum trace_status status)
{
    static const char *const TEXTS[] = {
        [TRACE_OK] = "is a trace",
        [TRACE_UNREADABLE] = "cannot be read",
        [TRACE_NOT_A_FILE] = "is neither a file nor a pipe",
        [TRACE_DIRECTORY] = "is a directory: name one trace in it, or give it to oomen report",
        [TRACE_EMPTY] = "is empty: nothing was recorded in it",
        [TRACE_FOREIGN] = "is not an oomen trace",
        [TRACE_NEWER] = "is in a newer trace format: upgrade oomen to read it",
        [TRACE_RUINED] = "is cut short or damaged before its first record",
        [TRACE_TOO_LARGE] = "is larger than a trace can be (65,536 segments)",
        [TRACE_BAD_GZIP] = "is a gzip file that is cut short or damaged before its first record",
    };
    return TEXTS[status];
}

size_t trace_reader_count(const struct trace_reader *reader)
{
    return reader->count;
}

const struct trace_segment *trace_reader_segment(const struct trace_reader *reader, size_t index)
{
    return &reader->segments[index];
}

static uint64_t slot_start_bytes(const struct trace_segment *segment)
{
    return (uint64_t)segment->slot * segment->header.capacity_bytes;
}

/* Fills the buffer and returns its size. A slot that a live writer has since reused reads as having no records. */
static size_t load_segment(struct trace_reader *reader, const struct trace_segment *segment)
{
    const uint64_t at_bytes = slot_start_bytes(segment);
    const ssize_t got_bytes = pread(reader->fd, reader->buffer, segment->header.capacity_bytes, (off_t)at_bytes);
    struct segment_header now;
    const bool is_same =
        read_header(reader->fd, at_bytes, &now) == HEADER_SOUND && now.sequence == segment->header.sequence;
    return is_same && got_bytes > HEADER_BYTES ? (size_t)got_bytes : HEADER_BYTES;
}

size_t trace_reader_visit(struct trace_reader *reader, size_t index, trace_visitor *visitor, void *context)
{
    const struct trace_segment *segment = &reader->segments[index];
    const size_t size_bytes = load_segment(reader, segment);
    size_t offset = HEADER_BYTES;
    struct frame frame;
    while (frame_decode(&segment->header, offset, reader->buffer + offset, size_bytes - offset, &frame) ==
           FRAME_SOUND) {
        const Oomen__Record *record = unpacker_unpack(reader->unpacker, &frame);
        if (record && !visitor(context, record))
            break;
        offset += frame.size_bytes;
    }
    return offset;
}

static void verify_segment(struct trace_reader *reader, size_t index, struct trace_damage *damage)
{
    const struct trace_segment *segment = &reader->segments[index];
    const size_t size_bytes = load_segment(reader, segment);
    size_t offset = HEADER_BYTES;
    struct frame frame;
    while (frame_decode(&segment->header, offset, reader->buffer + offset, size_bytes - offset, &frame) == FRAME_SOUND)
        offset += frame.size_bytes;

    const struct segment_header *next = index + 1 < reader->count ? &segment[1].header : NULL;
    if (next && next->lost_segments > segment->header.lost_segments)
        return; /* The writer knew that it had missed something here, and counted it. */
    const bool is_short = next && next->sequence == segment->header.sequence + 1 && offset < next->previous_bytes;
    if (!is_short && bytes_are_zero(reader->buffer + offset, size_bytes - offset))
        return;
    const size_t last = offset + frame.size_bytes - 1;
    if (!next && (last >= size_bytes || bytes_are_zero(reader->buffer + last, size_bytes - last)))
        damage->torn = true;
    else
        note_damage(damage, slot_start_bytes(segment) + offset);
}

struct trace_damage trace_reader_verify(struct trace_reader *reader)
{
    struct trace_damage damage = reader->bad_headers;
    for (size_t i = 0; i < reader->count; i++)
        verify_segment(reader, i, &damage);
    return damage;
}

const char *trace_reader_refusal(const struct trace_reader *reader)
{
    return unpacker_refusal(reader->unpacker);
}

bool trace_has_magic(int fd)
{
    uint8_t bytes[HEADER_BYTES] = {0};
    struct segment_header header;
    const enum header_status status =
        pread(fd, bytes, sizeof bytes, 0) > 0 ? header_decode(bytes, &header) : HEADER_FOREIGN;
    return status != HEADER_FOREIGN && status != HEADER_VACANT;
}

bool trace_is_being_written(int fd)
{
    if (flock(fd, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(fd, LOCK_UN);
    return false;
}
