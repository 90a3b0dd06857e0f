/* Parses one agent's stream, however it is cut into pieces: the hello, then segments of checked frames.
 *
 * It does no I/O. Between calls it holds at most one unfinished frame, and nothing before a whole hello but that. */
#ifndef OOMEN_COLLECTOR_SERVER_INTAKE_H
#define OOMEN_COLLECTOR_SERVER_INTAKE_H

#include "proto/frame.h"
#include "proto/stream.h"

/* Each returns NULL, or why the stream must end. */
struct intake_handler {
    /* hello is NULL for a format that is newer than ours. */
    const char *(*hello)(void *context, const struct hello *hello);

    /* Whole, sound frames that lie at offset_bytes in the segment. Every segment is given from its start. */
    const char *(*frames)(void *context, const struct segment_header *header, size_t offset_bytes, const uint8_t *data,
                          size_t size_bytes);
};

struct intake;

/* NULL when out of memory. */
struct intake *intake_new(const struct intake_handler *handler, void *context);
void intake_free(struct intake *intake);

/* Returns NULL, or why the stream must end; all that was sound before that has been handled. */
const char *intake_feed(struct intake *intake, const uint8_t *data, size_t size_bytes);

#endif
