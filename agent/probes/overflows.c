#include "agent/probes/overflows.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/hotspot.h"
#include "agent/os/clock.h"
#include "agent/os/imports.h"
#include "agent/probes/stack_check.h"
#include "agent/shared/host.h"

#include "agent/os/fault.h"
#include <string.h>
#include <sys/mman.h>
#include <xxhash.h>

enum {
    WINDOW_FRAMES = 512,
    SETTLED_FROM = 128, /* the frames above this may be a detour on the way to the last straw */
    CYCLE_FRAMES_MAX = 64,
    ENTRY_FRAMES_MAX = 8,
    CYCLES_MAX = 8,
};

struct cycle {
    uint64_t key;
    _Atomic uint64_t count;
    uint64_t recorded_count;
    struct failure failure;
};

static struct import_hook hook;
static struct cycle cycles[CYCLES_MAX];
static _Atomic size_t cycle_count;

/* Too large for what is left of the stack. One thread has it at a time, and others go uncounted meanwhile. */
static atomic_flag is_busy = ATOMIC_FLAG_INIT;
static struct java_frame window[WINDOW_FRAMES];

static bool frames_equal(const struct java_frame *a, const struct java_frame *b)
{
    return a->method == b->method && a->bci == b->bci;
}

static bool is_among(const struct java_frame *frames, size_t count, const struct java_frame *frame, bool by_method)
{
    for (size_t i = 0; i < count; i++)
        if (by_method ? frames[i].method == frame->method : frames_equal(&frames[i], frame))
            return true;
    return false;
}

/* Moves one turn of the cycle to the start of the window, and returns its length. Where the recursion has no period,
 * as in a tree, that is its distinct frames. */
static size_t find_cycle(size_t count)
{
    const size_t first = count > (size_t)2 * SETTLED_FROM ? SETTLED_FROM : 0;
    size_t length = 0;
    for (size_t period = 1; period <= CYCLE_FRAMES_MAX && first + 2 * period <= count && !length; period++) {
        size_t i = first;
        while (i + period < count && frames_equal(&window[i], &window[i + period]))
            i++;
        length = i + period == count ? period : 0;
    }
    if (length) {
        memmove(window, window + first, length * sizeof *window);
        return length;
    }
    for (size_t i = first; i < count && length < CYCLE_FRAMES_MAX; i++)
        if (!is_among(window, length, &window[i], false))
            window[length++] = window[i];
    return length;
}

/* The same wherever in the cycle the stack ran out. */
static uint64_t cycle_key(size_t length)
{
    uint64_t key = 1;
    for (size_t i = 0; i < length; i++) {
        const struct raw_text holder = klass_name(method_holder(window[i].method));
        const struct raw_text name = method_name(window[i].method);
        key += hash_pair(XXH3_64bits(holder.bytes, holder.length) + (uint32_t)window[i].bci,
                         XXH3_64bits(name.bytes, name.length));
    }
    return key;
}

/* Goes on to the bottom, which the error's own stack trace never reaches, to see who entered the cycle. */
static void describe(struct failure *failure, struct frame_cursor cursor, size_t length)
{
    struct java_frame entry[ENTRY_FRAMES_MAX];
    size_t entry_count = 0;
    uint32_t depth = 0;
    const uintptr_t top = cursor.next.sp;
    for (struct machine_frame frame; frames_next(&cursor, &frame);) {
        struct java_frame inlined[INLINED_MAX];
        const size_t count = frame_methods(&frame, inlined);
        for (size_t i = 0; i < count; i++, depth++) {
            if (is_among(window, length, &inlined[i], true))
                entry_count = 0;
            else if (entry_count < ENTRY_FRAMES_MAX)
                entry[entry_count++] = inlined[i];
        }
    }
    Oomen__Failure *message = &failure->message;
    struct name name;
    for (size_t i = 0; i < length + entry_count; i++) {
        const struct java_frame *frame = i < length ? &window[i] : &entry[i - length];
        method_name_frame(frame->method, frame->bci, name_clear(&name));
        if (i < length)
            failure_add_frame(failure, failure->stack, &message->n_stack, &name);
        else
            failure_add_frame(failure, failure->entered_by, &message->n_entered_by, &name);
    }
    SET(message, limit, cursor.bounds.high - cursor.bounds.low);
    SET(message, used, cursor.bounds.high - top);
    if (cursor.reached_bottom && depth > 0) {
        SET(message, depth, depth);
        SET(message, bytes_per_frame, (uint32_t)(message->used / depth));
    }
}

static void note_overflow(struct frame_cursor cursor)
{
    struct frame_cursor reader = cursor;
    const size_t length = find_cycle(frames_decode_all(&reader, window, WINDOW_FRAMES));
    const uint64_t key = cycle_key(length);
    for (size_t i = 0; i < cycle_count; i++) {
        if (cycles[i].key == key) {
            cycles[i].count++;
            return;
        }
    }
    if (cycle_count == CYCLES_MAX || length == 0)
        return;
    struct cycle *cycle = &cycles[cycle_count];
    struct failure *failure = &cycle->failure;
    failure_start(failure, OOMEN__AREA__AREA_STACK, "java.lang.StackOverflowError");
    failure_name_thread(failure, thread_current(), true);
    describe(failure, cursor, length);
    SET(&failure->message, count, 1);
    cycle->key = key;
    cycle->count = cycle->recorded_count = 1;
    INBOX_RECORD(failure, FAILURE, &failure->message);
    cycle_count++;
    inbox_request_verdict(OOMEN__AREA__AREA_STACK, false);
}

static void watch_unguarding(uintptr_t zone, size_t size_bytes)
{
    const thread_ptr thread = thread_current();
    const struct stack_bounds stack = thread ? thread_stack(thread) : (struct stack_bounds){0};
    /* The zone at the very end is opened only when a thread exits. */
    if (zone <= stack.low || zone >= stack.high || !thread_runs_java(thread))
        return;
    struct cpu_fault fault;
    if (!fault_find(stack.low, zone + size_bytes, stack.high, &fault) || atomic_flag_test_and_set(&is_busy))
        return;
    struct frame_cursor cursor;
    frames_start_at_overflow(&cursor, thread, &fault);
    if (stack_check_allows_cursor(&cursor))
        note_overflow(cursor);
    atomic_flag_clear(&is_busy);
}

static int protect(void *address, size_t size_bytes, int protection)
{
    const int result = ((int (*)(void *, size_t, int))import_next(&hook))(address, size_bytes, protection);
    if (result == 0 && protection & PROT_WRITE && !host.is_closing && hotspot_has(HOTSPOT_FRAMES))
        watch_unguarding((uintptr_t)address, size_bytes);
    return result;
}

void overflows_watch(void)
{
    if (!hotspot_has(HOTSPOT_FRAMES))
        return;
    hook = (struct import_hook){"mprotect", (import_fn *)protect};
    imports_hook(imports_is_libjvm, &hook, 1);
}

void overflows_record_repeats(failure_recorder *record)
{
    static bool has_recorded_unseen;
    for (struct cycle *cycle = cycles; cycle < cycles + cycle_count; cycle++) {
        Oomen__Failure failure = cycle->failure.message;
        failure.count = cycle->count;
        if (failure.count != cycle->recorded_count)
            record(RECORD_OF(failure, FAILURE, &failure));
        cycle->recorded_count = failure.count;
    }
    const uint64_t counted = counters_stack_overflows();
    if (has_recorded_unseen || cycle_count > 0 || counted == UNKNOWN || counted == 0 || host.attached_at_us)
        return;
    has_recorded_unseen = true;
    Oomen__Failure failure = OOMEN__FAILURE__INIT;
    failure.area = OOMEN__AREA__AREA_STACK;
    failure.message = (char *)"java.lang.StackOverflowError";
    SET(&failure, kind, OOMEN__FAILURE_KIND__FAILURE_EXHAUSTED);
    SET(&failure, count, counted);
    record(RECORD_OF(failure, FAILURE, &failure));
    inbox_request_verdict(OOMEN__AREA__AREA_STACK, false);
}
