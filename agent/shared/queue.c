#include "agent/shared/queue.h"

#include "agent/os/numbers.h"

#include <string.h>

/* Consumed bytes are zeroed, so a type of 0 means "not committed". */
struct entry {
    _Atomic uint32_t type; /* released by queue_commit, acquired by queue_drain */
    uint32_t size_bytes;
};

static const uint32_t PADDING = UINT32_MAX; /* fills the end of the ring when a message does not fit there */

static size_t span_bytes(size_t size_bytes)
{
    return sizeof(struct entry) + rounded_up(size_bytes, sizeof(struct entry));
}

static struct entry *entry_at(struct queue *queue, uint64_t position)
{
    return (struct entry *)(queue->ring + position % QUEUE_BYTES);
}

void *queue_reserve(struct queue *queue, size_t size_bytes)
{
    const size_t span = span_bytes(size_bytes);
    uint64_t start = atomic_load_explicit(&queue->reserved, memory_order_relaxed);
    size_t padding_bytes;
    do {
        const size_t left_bytes = QUEUE_BYTES - start % QUEUE_BYTES;
        padding_bytes = span > left_bytes ? left_bytes : 0;
        if (size_bytes > QUEUE_MESSAGE_MAX_BYTES ||
            start + padding_bytes + span > atomic_load_explicit(&queue->consumed, memory_order_acquire) + QUEUE_BYTES) {
            queue->dropped++;
            return NULL;
        }
    } while (!atomic_compare_exchange_weak(&queue->reserved, &start, start + padding_bytes + span));

    if (padding_bytes) {
        entry_at(queue, start)->size_bytes = (uint32_t)(padding_bytes - sizeof(struct entry));
        queue_commit(entry_at(queue, start) + 1, PADDING);
    }
    struct entry *entry = entry_at(queue, start + padding_bytes);
    entry->size_bytes = (uint32_t)size_bytes;
    return entry + 1;
}

void queue_commit(void *message, uint32_t type)
{
    atomic_store_explicit(&((struct entry *)message - 1)->type, type, memory_order_release);
}

size_t queue_backlog_bytes(const struct queue *queue)
{
    return excess(atomic_load_explicit(&queue->reserved, memory_order_relaxed),
                  atomic_load_explicit(&queue->consumed, memory_order_relaxed));
}

bool queue_drain(struct queue *queue, uint64_t end, queue_consumer *consume)
{
    for (uint64_t position = queue->consumed; position < end;) {
        struct entry *entry = entry_at(queue, position);
        const uint32_t type = atomic_load_explicit(&entry->type, memory_order_acquire);
        if (type == 0)
            return false;
        if (type != PADDING)
            consume(type, entry + 1, entry->size_bytes);
        const size_t span = span_bytes(entry->size_bytes);
        memset(entry, 0, span);
        position += span;
        atomic_store_explicit(&queue->consumed, position, memory_order_release);
    }
    return true;
}
