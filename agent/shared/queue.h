/* The one queue into the recorder: a ring of messages of any length, reserved at start.
 *
 * Any thread may post, from any context, a GC pause or a signal handler included: posting takes no lock and never
 * waits. When the ring is full the message is dropped and counted. */
#ifndef OOMEN_AGENT_SHARED_QUEUE_H
#define OOMEN_AGENT_SHARED_QUEUE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { QUEUE_BYTES = 512 * 1024, QUEUE_MESSAGE_MAX_BYTES = QUEUE_BYTES / 4 };

/* Zeroed memory is an empty queue. */
struct queue {
    _Alignas(64) _Atomic uint64_t reserved; /* bytes ever handed to posters */
    _Alignas(64) _Atomic uint64_t consumed;
    _Atomic uint64_t dropped;
    _Alignas(64) uint8_t ring[QUEUE_BYTES];
};

/* Room for a message, aligned to 8, or NULL. queue_commit must follow at once: until then later messages wait. */
void *queue_reserve(struct queue *queue, size_t size_bytes);

/* The type is not 0. */
void queue_commit(void *message, uint32_t type);

/* Bytes posted and not yet consumed. */
size_t queue_backlog_bytes(const struct queue *queue);

typedef void queue_consumer(uint32_t type, const void *message, size_t size_bytes);

/* Consumes, in order, the messages reserved before `end`, a value of queue->reserved. False if it stopped at one that
 * is not committed yet. One thread only. */
bool queue_drain(struct queue *queue, uint64_t end, queue_consumer *consume);

#endif
