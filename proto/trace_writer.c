#include "proto/trace_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    MIN_SLOTS_TO_THIN = 3, /* the first, the one that readers fall back on, and one to reuse */
    WIPE_BYTES = 4096,
    RECENT_MAX = 2048, /* a very large file spends the rest of its slots on older time */
    LOCK_WAIT_MS = 50,
};

struct tenant {
    uint32_t sequence;
    uint32_t slot;
};

struct trace_writer {
    int fd;
    uint64_t maxsize_bytes;
    uint32_t room;     /* entries in tenants */
    uint32_t count;    /* of those in use, oldest first */
    uint32_t top_slot; /* the first that the file has never used */
    bool has_current;
    bool is_placed; /* the current segment's slot is wiped and has its header */
    struct segment_header current;
    size_t written_bytes; /* of the current segment */
    struct tenant tenants[];
};

bool trace_lock(int fd)
{
    /* A reader holds the lock for an instant, to see whether anyone else does. */
    for (int waited_ms = 0; waited_ms < LOCK_WAIT_MS && !trace_is_being_written(fd); waited_ms++) {
        /* A file system without locks is no reason to record nothing. */
        if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return true;
        usleep(1000);
    }
    return false;
}

struct trace_writer *trace_writer_new(int fd, uint64_t maxsize_bytes)
{
    const uint64_t slots = maxsize_bytes / SEGMENT_MIN_BYTES;
    const uint32_t room = slots < TRACE_MAX_SLOTS ? (uint32_t)slots : TRACE_MAX_SLOTS;
    struct trace_writer *writer = malloc(sizeof *writer + room * sizeof(struct tenant));
    if (writer)
        *writer = (struct trace_writer){.fd = fd, .maxsize_bytes = maxsize_bytes, .room = room};
    return writer;
}

void trace_writer_free(struct trace_writer *writer)
{
    free(writer);
}

void trace_writer_reset(struct trace_writer *writer, int fd)
{
    *writer = (struct trace_writer){.fd = fd, .maxsize_bytes = writer->maxsize_bytes, .room = writer->room};
}

void trace_writer_set_cap(struct trace_writer *writer, uint64_t maxsize_bytes)
{
    writer->maxsize_bytes = maxsize_bytes;
}

static off_t current_start_bytes(const struct trace_writer *writer)
{
    return (off_t)writer->tenants[writer->count - 1].slot * writer->current.capacity_bytes;
}

static int write_at(const struct trace_writer *writer, size_t offset_bytes, const uint8_t *data, size_t size_bytes)
{
    const off_t at_bytes = current_start_bytes(writer) + (off_t)offset_bytes;
    for (size_t done = 0; done < size_bytes;) {
        const ssize_t wrote = pwrite(writer->fd, data + done, size_bytes - done, at_bytes + (off_t)done);
        if (wrote < 0 && errno != EINTR)
            return errno;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return 0;
}

/* Zeroes the current slot from an offset on, front first. Holes stay holes, so this needs no room on the disk. */
static int wipe_from(const struct trace_writer *writer, size_t offset_bytes)
{
    uint8_t block[WIPE_BYTES];
    while (offset_bytes < writer->current.capacity_bytes) {
        const size_t wanted = WIPE_BYTES - offset_bytes % WIPE_BYTES;
        const ssize_t got = pread(writer->fd, block, wanted, current_start_bytes(writer) + (off_t)offset_bytes);
        if (got <= 0)
            return got < 0 ? errno : 0;
        if (!bytes_are_zero(block, (size_t)got)) {
            const int error = write_at(writer, offset_bytes, memset(block, 0, (size_t)got), (size_t)got);
            if (error)
                return error;
        }
        offset_bytes += (size_t)got;
    }
    return 0;
}

/* Frees the slot of the older segment whose loss opens the smallest gap for its age. */
static uint32_t evict(struct trace_writer *writer)
{
    struct tenant *tenants = writer->tenants;
    const uint32_t recent = writer->count / 2 < RECENT_MAX ? writer->count / 2 : RECENT_MAX;
    uint32_t victim = 1;
    double least = 0;
    for (uint32_t i = 1; i + recent < writer->count; i++) {
        const double gap = tenants[i + 1].sequence - tenants[i - 1].sequence;
        const double cost = gap / ((double)writer->current.sequence - tenants[i].sequence + 1);
        if (i == 1 || cost < least) {
            victim = i;
            least = cost;
        }
    }
    const uint32_t slot = tenants[victim].slot;
    memmove(&tenants[victim], &tenants[victim + 1], (--writer->count - victim) * sizeof *tenants);
    return slot;
}

static int take_slot(struct trace_writer *writer, bool may_grow)
{
    const uint64_t grown_bytes = (uint64_t)(writer->top_slot + 1) * writer->current.capacity_bytes;
    const bool grows = may_grow && writer->top_slot < writer->room &&
                       (grown_bytes <= writer->maxsize_bytes || writer->top_slot <= MIN_SLOTS_TO_THIN);
    if (!grows && writer->count < MIN_SLOTS_TO_THIN)
        return ENOSPC;
    const uint32_t slot = grows ? writer->top_slot++ : evict(writer);
    writer->tenants[writer->count++] = (struct tenant){writer->current.sequence, slot};
    writer->is_placed = false;
    writer->written_bytes = 0;
    return 0;
}

static int begin_segment(struct trace_writer *writer, const struct segment_header *header)
{
    const struct trace_writer before = *writer;
    uint32_t lost = header->sequence;
    if (writer->has_current) {
        const uint32_t skipped = header->sequence - writer->current.sequence - 1;
        /* After a gap nothing tells whether the last segment was whole, so it is not counted. */
        lost = writer->current.lost_segments + (skipped > 0 ? skipped : writer->written_bytes < header->previous_bytes);
    }
    writer->current = *header;
    writer->current.lost_segments = lost;
    writer->has_current = true;
    if (before.has_current && !before.is_placed) {
        writer->tenants[writer->count - 1].sequence = header->sequence;
        return 0;
    }
    const int error = take_slot(writer, true);
    if (error)
        *writer = before;
    return error;
}

static int write_frames(struct trace_writer *writer, size_t offset_bytes, const uint8_t *frames, size_t size_bytes)
{
    if (!writer->is_placed) {
        uint8_t header[HEADER_BYTES];
        header_encode(&writer->current, header);
        int error = wipe_from(writer, 0);
        if (error || (error = write_at(writer, 0, header, sizeof header)))
            return error;
        writer->is_placed = true;
        writer->written_bytes = HEADER_BYTES;
    }
    if (offset_bytes > writer->written_bytes)
        return EINVAL;
    const size_t had = writer->written_bytes - offset_bytes;
    if (had >= size_bytes)
        return 0;
    const int error = write_at(writer, writer->written_bytes, frames + had, size_bytes - had);
    if (!error)
        writer->written_bytes = offset_bytes + size_bytes;
    return error;
}

/* The disk has no room for the slot at the file's end: give that up, and move the segment into an old one. */
static bool retreat(struct trace_writer *writer)
{
    if (writer->count <= MIN_SLOTS_TO_THIN || writer->tenants[writer->count - 1].slot + 1 != writer->top_slot ||
        ftruncate(writer->fd, current_start_bytes(writer)) != 0)
        return false;
    writer->count--;
    writer->top_slot--;
    return take_slot(writer, false) == 0;
}

int trace_writer_put(struct trace_writer *writer, const struct segment_header *header, size_t offset_bytes,
                     const uint8_t *frames, size_t size_bytes)
{
    if (offset_bytes + size_bytes > header->capacity_bytes)
        return EINVAL;
    if (writer->has_current) {
        if (header->run_id != writer->current.run_id || header->capacity_bytes != writer->current.capacity_bytes)
            return EINVAL;
        if (header->sequence < writer->current.sequence)
            return 0;
    }
    int error = 0;
    if (!writer->has_current || header->sequence > writer->current.sequence)
        error = begin_segment(writer, header);
    if (error)
        return error;
    error = write_frames(writer, offset_bytes, frames, size_bytes);
    const bool is_full = error == ENOSPC || error == EDQUOT || error == EFBIG;
    if (is_full && offset_bytes == HEADER_BYTES && retreat(writer))
        error = write_frames(writer, offset_bytes, frames, size_bytes);
    return error;
}

int trace_writer_put_segment(struct trace_writer *writer, const struct segment *segment)
{
    size_t size_bytes;
    const uint8_t *data = segment_data(segment, &size_bytes);
    return trace_writer_put(writer, segment_header(segment), HEADER_BYTES, data + HEADER_BYTES,
                            size_bytes - HEADER_BYTES);
}

int trace_writer_put_end(struct trace_writer *writer, uint64_t at_us, const Oomen__End *end)
{
    if (!writer->is_placed)
        return EINVAL;
    Oomen__End body = *end;
    Oomen__Record record = OOMEN__RECORD__INIT;
    record.at_us = at_us;
    record.body_case = OOMEN__RECORD__BODY_END;
    record.end = &body;
    uint8_t frame[FRAME_OUTSIDE_END_BYTES];
    const size_t size_bytes = frame_encode(&writer->current, writer->written_bytes, &record, frame, sizeof frame);
    return trace_writer_put(writer, &writer->current, writer->written_bytes, frame, size_bytes);
}

static bool is_lasting(void *context, const Oomen__Record *record)
{
    (void)context;
    return record->body_case != OOMEN__RECORD__BODY_END || !record->end->connection_lost;
}

int trace_writer_resume(struct trace_writer *writer, struct trace_reader *reader)
{
    const size_t count = trace_reader_count(reader);
    if (count > writer->room)
        return EFBIG;
    trace_writer_reset(writer, writer->fd);
    for (size_t i = 0; i < count; i++) {
        const struct trace_segment *segment = trace_reader_segment(reader, i);
        writer->tenants[writer->count++] = (struct tenant){segment->header.sequence, segment->slot};
        writer->current = segment->header;
        if (segment->slot >= writer->top_slot)
            writer->top_slot = segment->slot + 1;
    }
    writer->has_current = writer->is_placed = true;
    writer->written_bytes = trace_reader_visit(reader, count - 1, is_lasting, NULL);
    return wipe_from(writer, writer->written_bytes);
}

uint32_t trace_writer_lost_segments(const struct trace_writer *writer)
{
    return writer->current.lost_segments;
}
