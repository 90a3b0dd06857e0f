#include "collector/server/intake.h"

#include <stdlib.h>
#include <string.h>

struct intake {
    const struct intake_handler *handler;
    void *context;
    bool is_greeted;
    bool has_segment;
    struct segment_header header;
    size_t offset_bytes; /* of the next frame in that segment */
    uint8_t *pending;
    size_t pending_bytes;
};

/* Each take_ function sets *taken_bytes to what it has dealt with, which is 0 when it needs more. */
static const char *take_hello(struct intake *intake, const uint8_t *data, size_t size_bytes, size_t *taken_bytes)
{
    struct hello hello;
    const enum hello_status status = hello_decode(data, size_bytes, &hello);
    if (status == HELLO_INCOMPLETE)
        return NULL;
    if (status == HELLO_FOREIGN)
        return "it is not an oomen agent";
    if (status == HELLO_NEWER)
        return intake->handler->hello(intake->context, NULL);
    intake->is_greeted = true;
    *taken_bytes = HELLO_FIXED_BYTES + hello.token.size_bytes;
    return intake->handler->hello(intake->context, &hello);
}

static const char *take_header(struct intake *intake, const uint8_t *data, size_t size_bytes, size_t *taken_bytes)
{
    if (size_bytes < 1 + HEADER_BYTES)
        return NULL;
    struct segment_header header;
    if (header_decode(data + 1, &header) != HEADER_SOUND)
        return "a segment's header is damaged";
    if (intake->has_segment && (header.run_id != intake->header.run_id || header.sequence <= intake->header.sequence ||
                                header.capacity_bytes != intake->header.capacity_bytes))
        return "a segment does not follow from the one before";
    intake->header = header;
    intake->has_segment = true;
    intake->offset_bytes = HEADER_BYTES;
    *taken_bytes = 1 + HEADER_BYTES;
    return NULL;
}

static const char *take_frames(struct intake *intake, const uint8_t *data, size_t size_bytes, size_t *taken_bytes)
{
    if (!intake->has_segment)
        return "a record came before any segment";
    struct frame frame;
    enum frame_status status;
    size_t sound = 0;
    while ((status = frame_decode(&intake->header, intake->offset_bytes + sound, data + sound, size_bytes - sound,
                                  &frame)) == FRAME_SOUND)
        sound += frame.size_bytes;
    if (sound == 0)
        return status == FRAME_DAMAGED ? "a record is damaged, or larger than its segment" : NULL;
    *taken_bytes = sound;
    intake->offset_bytes += sound;
    return intake->handler->frames(intake->context, &intake->header, intake->offset_bytes - sound, data, sound);
}

static const char *take_all(struct intake *intake, const uint8_t *data, size_t size_bytes, size_t *done_bytes)
{
    while (*done_bytes < size_bytes) {
        const uint8_t *next = data + *done_bytes;
        const size_t left = size_bytes - *done_bytes;
        size_t taken = 0;
        const char *why = !intake->is_greeted ? take_hello(intake, next, left, &taken)
                          : *next == 0        ? take_header(intake, next, left, &taken)
                                              : take_frames(intake, next, left, &taken);
        *done_bytes += taken;
        if (why || taken == 0)
            return why;
    }
    return NULL;
}

const char *intake_feed(struct intake *intake, const uint8_t *data, size_t size_bytes)
{
    if (size_bytes == 0)
        return NULL;
    uint8_t *joined = realloc(intake->pending, intake->pending_bytes + size_bytes);
    if (!joined)
        return "out of memory";
    memcpy(joined + intake->pending_bytes, data, size_bytes);
    intake->pending = joined;
    intake->pending_bytes += size_bytes;

    size_t done_bytes = 0;
    const char *why = take_all(intake, joined, intake->pending_bytes, &done_bytes);
    intake->pending_bytes -= done_bytes;
    if (intake->pending_bytes == 0) {
        free(joined);
        intake->pending = NULL;
    } else if (done_bytes > 0) {
        memmove(joined, joined + done_bytes, intake->pending_bytes);
    }
    return why;
}

struct intake *intake_new(const struct intake_handler *handler, void *context)
{
    struct intake *intake = calloc(1, sizeof *intake);
    if (intake)
        *intake = (struct intake){.handler = handler, .context = context};
    return intake;
}

void intake_free(struct intake *intake)
{
    if (intake)
        free(intake->pending);
    free(intake);
}
