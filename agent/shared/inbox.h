/* What probes tell the recorder, and how they wake it and wait for it. Any context, unless a function says otherwise.
 *
 * A stack travels once. A probe that meets one whose key is not marked known posts each of its frames that is not
 * known either, then the stack made of them. Later samples carry only the stack's key. */
#ifndef OOMEN_AGENT_SHARED_INBOX_H
#define OOMEN_AGENT_SHARED_INBOX_H

#include "agent/shared/queue.h"
#include "proto/oomen.pb-c.h"

enum { STACK_FRAMES_MAX = 256, FAILING_AREAS = OOMEN__AREA__AREA_MAPPED + 1 };

enum message_type {
    MESSAGE_RECORD = 1, /* a packed Record */
    MESSAGE_FRAME,
    MESSAGE_STACK,
    MESSAGE_SAMPLE,
    MESSAGE_THREAD,
    MESSAGE_WALK, /* a pointer to a struct walk_result, which the recorder then owns */
    MESSAGE_FAILURE,
    MESSAGE_VERDICT,
    MESSAGE_LOG_LINE, /* a text with its terminator */
};

/* One machine frame: the names of its Java frames, each with a terminator, or else an address in native code. */
struct frame_message {
    uint64_t key;
    uintptr_t native_address;
    char texts[];
};

/* A class and a stack. The class's name follows the keys. */
struct stack_message {
    uint64_t key;
    Oomen__Area area;
    uint32_t frame_count;
    uint64_t frame_keys[];
};

/* How the recorder learns that a sampled thing is gone. */
enum handle_kind {
    HANDLE_NONE,
    HANDLE_WEAK,      /* a weak JNI handle, which the recorder then owns */
    HANDLE_HUMONGOUS, /* the address of an object that has G1 regions to itself */
    HANDLE_BLOCK,     /* an entry of sampled_blocks.h */
};

struct sample_message {
    uint64_t stack_key;
    uint64_t size_bytes;
    float copies;         /* how many things this sample stands for */
    float tracked_copies; /* the same for its handle, which not every sample gets */
    enum handle_kind kind;
    Oomen__Area area;
    uintptr_t handle;
    uint64_t at_us;
    uint32_t gc_pauses, gc_cycles; /* from gc_progress, at its birth */
    uint32_t cost_ns;
    bool first_of_thread; /* in this window of the sampler's cost */
};

/* A thread has started from a stack, and will soon have a name. */
struct thread_message {
    uint64_t stack_key;
    int32_t tid;
    uint64_t at_us;
};

/* A failure whose thread waits for a reply. */
struct failure_message {
    bool can_walk;
    uint8_t packed_record[];
};

enum failure_reply {
    REPLY_NONE,    /* the recorder did not answer in time */
    REPLY_REPEAT,  /* this trouble has had its evidence and its verdict */
    REPLY_VERDICT, /* ask for the verdict */
    REPLY_WALK,    /* walk the heap first */
};

/* A failure's evidence is complete. */
struct verdict_message {
    Oomen__Area area;
    bool has_walked;
};

/* NULL if there is no recorder, or no room. inbox_post must follow at once. */
void *inbox_reserve(size_t size_bytes);
void inbox_post(void *message, enum message_type type);
bool inbox_post_copy(enum message_type type, const void *message, size_t size_bytes);

/* Posts the one field of a Record that is named, as of now: INBOX_RECORD(gc, GC, &gc). */
#define INBOX_RECORD(field, FIELD, body) inbox_post_record(RECORD_OF(field, FIELD, body))
#define RECORD_OF(field, FIELD, body)                                                                                  \
    (&(Oomen__Record){PROTOBUF_C_MESSAGE_INIT(&oomen__record__descriptor), .body_case = OOMEN__RECORD__BODY_##FIELD,   \
                      .field = (body)})
bool inbox_post_record(Oomen__Record *record);

/* The largest record that is sure to fit in a segment. */
size_t inbox_record_limit_bytes(void);

/* Posts a failure, and waits to hear what more it needs. One that is sure to be a repeat does not wait, unless it is
 * fatal. One thread at a time. */
enum failure_reply inbox_report_failure(Oomen__Failure *failure, bool can_walk, uint64_t deadline_us);
void inbox_request_verdict(Oomen__Area area, bool has_walked);

/* Posts the end of the run, and waits briefly for it to be written. */
void inbox_report_end(Oomen__End *end);

/* Has the recorder write a line in the JVM's log. Not in a signal handler or the helper process. */
void inbox_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool inbox_knows(uint64_t key);
void inbox_mark_known(uint64_t key);

void inbox_wake(void);

/* Waits until all that was posted is in the trace. False at the deadline. */
bool inbox_sync(uint64_t deadline_us);

/* The rest is the recorder's side. */

void inbox_forget(uint64_t key);
void inbox_forget_all(void);
uint64_t inbox_dropped(void);

void inbox_reply(Oomen__Area area, enum failure_reply reply);

/* Until this time, the area's failures are repeats. */
void inbox_expect_repeats(Oomen__Area area, uint64_t until_us);

/* Sleeps until woken, or until the deadline. */
void inbox_sleep(uint64_t deadline_us);

/* Consumes what is there. Returns a ticket for inbox_answer if someone is waiting in inbox_sync, else 0. */
uint32_t inbox_drain(queue_consumer *consume);
void inbox_answer(uint32_t ticket);

#endif
