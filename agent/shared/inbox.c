#include "agent/shared/inbox.h"

#include "agent/os/clock.h"
#include "agent/shared/host.h"

#include "proto/segment.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    KNOWN_SLOTS = 1 << 15,
    STRAGGLER_WAIT_MS = 1000,
    STRAGGLER_POLL_US = 100,
    LOG_LINE_BYTES = 256,
    END_WAIT_MS = 2000, /* reached only if the disk hangs */
};

static struct queue queue;

/* A key that another displaces is only sent again. */
static _Atomic uint64_t known[KNOWN_SLOTS];

static _Atomic uint32_t is_woken;
static _Atomic uint32_t asked, answered;

static struct {
    _Atomic enum failure_reply reply;
    _Atomic uint64_t repeats_until_us;
} failures[FAILING_AREAS];

static void *reserve(size_t size_bytes)
{
    return atomic_load_explicit(&host.is_recording, memory_order_relaxed) ? queue_reserve(&queue, size_bytes) : NULL;
}

/* A storm of samples and pauses leaves the last quarter to the failure that it may end in. */
void *inbox_reserve(size_t size_bytes)
{
    if (queue_backlog_bytes(&queue) + size_bytes <= (size_t)QUEUE_BYTES / 4 * 3)
        return reserve(size_bytes);
    queue.dropped++;
    return NULL;
}

void inbox_post(void *message, enum message_type type)
{
    queue_commit(message, type);
    if (queue_backlog_bytes(&queue) > QUEUE_BYTES / 8)
        inbox_wake();
}

bool inbox_post_copy(enum message_type type, const void *message, size_t size_bytes)
{
    void *copy = type == MESSAGE_WALK || type == MESSAGE_VERDICT || type == MESSAGE_LOG_LINE
                     ? reserve(size_bytes)
                     : inbox_reserve(size_bytes);
    if (copy)
        inbox_post(memcpy(copy, message, size_bytes), type);
    return copy != NULL;
}

bool inbox_post_record(Oomen__Record *record)
{
    record->at_us = clock_us();
    const size_t size_bytes = oomen__record__get_packed_size(record);
    const bool is_vital = record->body_case == OOMEN__RECORD__BODY_FAILURE ||
                          record->body_case == OOMEN__RECORD__BODY_THREADS ||
                          record->body_case == OOMEN__RECORD__BODY_END;
    void *message = is_vital ? reserve(size_bytes) : inbox_reserve(size_bytes);
    if (!message)
        return false;
    oomen__record__pack(record, message);
    inbox_post(message, MESSAGE_RECORD);
    return true;
}

size_t inbox_record_limit_bytes(void)
{
    return segment_capacity_for(host.options.maxsize_bytes) / 4;
}

static bool post_failure(Oomen__Failure *failure, bool can_walk)
{
    Oomen__Record *record = RECORD_OF(failure, FAILURE, failure);
    record->at_us = clock_us();
    struct failure_message *message = reserve(sizeof *message + oomen__record__get_packed_size(record));
    if (!message)
        return false;
    message->can_walk = can_walk;
    oomen__record__pack(record, message->packed_record);
    inbox_post(message, MESSAGE_FAILURE);
    return true;
}

enum failure_reply inbox_report_failure(Oomen__Failure *failure, bool can_walk, uint64_t deadline_us)
{
    const bool is_repeat = clock_us() < failures[failure->area].repeats_until_us;
    if (!post_failure(failure, can_walk))
        return REPLY_NONE;
    if (is_repeat && !failure->fatal)
        return REPLY_REPEAT;
    return inbox_sync(deadline_us) ? failures[failure->area].reply : REPLY_NONE;
}

void inbox_reply(Oomen__Area area, enum failure_reply reply)
{
    failures[area].reply = reply;
}

void inbox_expect_repeats(Oomen__Area area, uint64_t until_us)
{
    failures[area].repeats_until_us = until_us;
}

void inbox_request_verdict(Oomen__Area area, bool has_walked)
{
    inbox_post_copy(MESSAGE_VERDICT, &(struct verdict_message){area, has_walked}, sizeof(struct verdict_message));
    inbox_wake();
}

void inbox_report_end(Oomen__End *end)
{
    static _Atomic bool waited_in_vain; /* a JVM passes several hooks on its way out */
    if (INBOX_RECORD(end, END, end) && !waited_in_vain)
        waited_in_vain = !inbox_sync(clock_us() + MS_US(END_WAIT_MS));
}

void inbox_say(const char *format, ...)
{
    char line[LOG_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    inbox_post_copy(MESSAGE_LOG_LINE, line, strlen(line) + 1);
    inbox_wake();
}

/* Acquires what inbox_mark_known released: the definition is in the queue before anything that relies on it. */
bool inbox_knows(uint64_t key)
{
    return atomic_load_explicit(&known[key % KNOWN_SLOTS], memory_order_acquire) == key;
}

void inbox_mark_known(uint64_t key)
{
    atomic_store_explicit(&known[key % KNOWN_SLOTS], key, memory_order_release);
}

void inbox_forget(uint64_t key)
{
    atomic_store_explicit(&known[key % KNOWN_SLOTS], 0, memory_order_relaxed);
}

void inbox_forget_all(void)
{
    for (uint64_t slot = 0; slot < KNOWN_SLOTS; slot++)
        inbox_forget(slot);
}

uint64_t inbox_dropped(void)
{
    return queue.dropped;
}

void inbox_wake(void)
{
    if (!atomic_load(&is_woken) && !atomic_exchange(&is_woken, 1))
        wake_all(&is_woken);
}

void inbox_sleep(uint64_t deadline_us)
{
    wait_while(&is_woken, 0, deadline_us);
    atomic_store(&is_woken, 0);
}

bool inbox_sync(uint64_t deadline_us)
{
    if (!host.is_recording)
        return false;
    const uint32_t ticket = ++asked;
    inbox_wake();
    for (uint32_t last; (int32_t)((last = answered) - ticket) < 0;)
        if (!wait_while(&answered, last, deadline_us))
            return false;
    return true;
}

uint32_t inbox_drain(queue_consumer *consume)
{
    const uint32_t ticket = asked == answered ? 0 : asked;
    const uint64_t end = queue.reserved;
    const uint64_t deadline_us = clock_us() + MS_US(STRAGGLER_WAIT_MS);
    /* A poster that was descheduled in the middle holds up the message that someone is waiting for. */
    while (!queue_drain(&queue, end, consume) && ticket && clock_us() < deadline_us)
        usleep(STRAGGLER_POLL_US);
    return ticket;
}

void inbox_answer(uint32_t ticket)
{
    answered = ticket;
    wake_all(&answered);
}
