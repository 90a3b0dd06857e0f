#include "agent/probes/stack_check.h"

#include "agent/hotspot/hotspot.h"
#include "agent/os/helper_process.h"
#include "agent/shared/host.h"

#include "agent/shared/inbox.h"
#include <errno.h>
#include <inttypes.h>

enum {
    COMPARED_FRAMES = 256,
    CHECK_EVERY = 1024,
    FIRST_UNTRUSTED_CHECK = 16, /* a decoder that overlooks compiled frames would otherwise never be tried */
    TRIALS_NEEDED = 2,
    DRY_RUN_FRAMES = 64, /* of each kind, in one stack */
    FRUITLESS_DRY_RUNS_MAX = 16,
    AUDIT_LINE_STACKS = 10000,
};

enum frame_kind { INTERPRETED, COMPILED, KIND_COUNT };

/* A stack is declined where the decoder stops short of its bottom. What it read until then must still agree. */
enum outcome { AGREED, DECLINED, DIFFERED, OUTCOME_COUNT };

static _Atomic uint32_t trials_passed, dry_runs_passed[KIND_COUNT];
static _Atomic bool has_named_compiled_method;
static _Atomic uint64_t outcomes[OUTCOME_COUNT];

static enum frame_kind kind_of(const struct machine_frame *frame)
{
    return frame->blob ? COMPILED : INTERPRETED;
}

/* A native method's wrapper has no tables to prove. It can be told apart once a compiled method has been named. */
static bool is_wrapper(const struct machine_frame *frame)
{
    return frame->blob && has_named_compiled_method && method_is_native(frame_method(frame));
}

static bool has_frame(struct frame_cursor cursor, enum frame_kind kind)
{
    for (struct machine_frame frame; frames_next(&cursor, &frame);)
        if (kind_of(&frame) == kind && !is_wrapper(&frame))
            return true;
    return false;
}

static bool is_trusted(void)
{
    return atomic_load_explicit(&trials_passed, memory_order_relaxed) >= TRIALS_NEEDED;
}

struct comparison {
    struct frame_cursor cursor;
    jvmtiFrameInfo expected[COMPARED_FRAMES];
    jint expected_count;
    enum outcome outcome;
};

static bool frames_match(const struct java_frame *ours, const jvmtiFrameInfo *theirs)
{
    return ours->bci == theirs->location && method_has_id(ours->method, theirs->method);
}

static void compare(void *argument)
{
    struct comparison *comparison = argument;
    struct java_frame ours[COMPARED_FRAMES];
    const size_t count = frames_decode_all(&comparison->cursor, ours, COMPARED_FRAMES);
    const size_t expected_count = (size_t)comparison->expected_count;
    for (size_t i = 0; i < least(count, expected_count); i++)
        if (!frames_match(&ours[i], &comparison->expected[i]))
            return;
    const bool is_whole = comparison->cursor.reached_bottom || count == COMPARED_FRAMES;
    if (((is_whole || count == 0) && count < expected_count) ||
        (count > expected_count && !frames_enter_virtual_thread(ours[expected_count].method)))
        return;
    comparison->outcome = is_whole ? AGREED : DECLINED;
}

void stack_check_say_counts(void)
{
    if (host.options.audit)
        inbox_say("audit: %" PRIu64 " stacks agreed with JVMTI's, %" PRIu64 " differed, %" PRIu64 " were left to it",
                  outcomes[AGREED], outcomes[DIFFERED], outcomes[DECLINED]);
}

/* True if the two were compared. */
__attribute__((noinline)) static bool check(const struct frame_cursor *cursor, bool in_helper)
{
    struct comparison comparison;
    comparison.cursor = *cursor;
    comparison.outcome = DIFFERED;
    if ((*host.jvmti)
            ->GetStackTrace(host.jvmti, NULL, 0, COMPARED_FRAMES, comparison.expected, &comparison.expected_count) !=
        JVMTI_ERROR_NONE)
        return false;
    if (!in_helper)
        compare(&comparison);
    else if (helper_test(compare, &comparison) == HELPER_NOT_RUN)
        return false;
    const uint64_t count = ++outcomes[comparison.outcome];
    if (comparison.outcome == DIFFERED)
        hotspot_distrust(HOTSPOT_FRAMES, "they differed from JVMTI's");
    if (comparison.outcome == DIFFERED || (comparison.outcome == AGREED && count % AUDIT_LINE_STACKS == 0))
        stack_check_say_counts();
    return true;
}

/* Ever more rarely, since a JVM that only interprets stays untrusted for good. */
static bool is_time_to_check(uint32_t stacks)
{
    return stacks >= FIRST_UNTRUSTED_CHECK && (stacks & (stacks - 1)) == 0;
}

bool stack_check_allows_event(JNIEnv *jni)
{
    static _Thread_local uint32_t stacks_seen;
    static _Atomic uint32_t untrusted_stacks;
    static atomic_flag trial_is_running = ATOMIC_FLAG_INIT;
    if (!hotspot_has(HOTSPOT_FRAMES))
        return false;
    const bool was_trusted = is_trusted();
    if (was_trusted && ++stacks_seen % CHECK_EVERY != 0 && !host.options.audit)
        return true;
    struct frame_cursor cursor;
    frames_start(&cursor, thread_of(jni));
    if (was_trusted) {
        check(&cursor, false);
        return hotspot_has(HOTSPOT_FRAMES);
    }
    const bool is_trial = has_frame(cursor, COMPILED);
    if ((is_trial || is_time_to_check(++untrusted_stacks)) && !atomic_flag_test_and_set(&trial_is_running)) {
        trials_passed += check(&cursor, true) && is_trial && hotspot_has(HOTSPOT_FRAMES);
        atomic_flag_clear(&trial_is_running);
    }
    return false;
}

struct dry_run {
    struct frame_cursor start;
    uint32_t read[KIND_COUNT], coherent[KIND_COUNT];
};

/* Reads all that any hook reads of a frame. */
static void run_dry(void *argument)
{
    struct dry_run *dry_run = argument;
    struct frame_cursor cursor = dry_run->start;
    for (struct machine_frame frame; frames_next(&cursor, &frame);) {
        if (dry_run->read[kind_of(&frame)]++ >= DRY_RUN_FRAMES)
            continue;
        struct java_frame inlined[INLINED_MAX];
        const size_t count = frame_methods(&frame, inlined);
        for (size_t i = 0; i < count; i++) {
            struct name name;
            method_name_frame(inlined[i].method, inlined[i].bci, name_clear(&name));
        }
        const struct java_frame *outermost = &inlined[count - 1];
        dry_run->coherent[kind_of(&frame)] += outermost->method == frame_method(&frame) && outermost->bci >= 0 &&
                                              (uint32_t)outermost->bci < method_bytecode_count(outermost->method);
    }
}

static bool needs_dry_run(const struct frame_cursor *cursor)
{
    for (enum frame_kind kind = INTERPRETED; !is_trusted() && kind < KIND_COUNT; kind++)
        if (dry_runs_passed[kind] < TRIALS_NEEDED && has_frame(*cursor, kind))
            return true;
    return false;
}

/* False if it brought the end of dry runs no nearer. */
static bool learn_from(const struct dry_run *dry_run)
{
    bool has_learnt = false;
    for (enum frame_kind kind = INTERPRETED; kind < KIND_COUNT; kind++)
        has_learnt |= dry_run->coherent[kind] > 0 && dry_runs_passed[kind]++ < TRIALS_NEEDED;
    if (dry_run->read[COMPILED] > 0)
        has_learnt |= !atomic_exchange(&has_named_compiled_method, true);
    /* Many threads may make dry runs at once, and the later ones then find the work done. */
    return has_learnt || !needs_dry_run(&dry_run->start);
}

bool stack_check_allows_cursor(const struct frame_cursor *cursor)
{
    static _Atomic uint32_t fruitless;
    if (!hotspot_has(HOTSPOT_FRAMES) || !needs_dry_run(cursor))
        return hotspot_has(HOTSPOT_FRAMES);
    const int saved_errno = errno;
    struct dry_run dry_run = {*cursor};
    const enum helper_outcome outcome = helper_test(run_dry, &dry_run);
    if (outcome == HELPER_FAULTED)
        hotspot_distrust(HOTSPOT_FRAMES, "reading them faulted");
    else if (!(outcome == HELPER_RETURNED && learn_from(&dry_run)) && ++fruitless >= FRUITLESS_DRY_RUNS_MAX)
        hotspot_distrust(HOTSPOT_FRAMES, "their reading could not be proved");
    errno = saved_errno;
    return outcome == HELPER_RETURNED;
}

bool stack_check_allows_hook(thread_ptr thread)
{
    struct frame_cursor cursor;
    if (!thread || !hotspot_has(HOTSPOT_FRAMES))
        return false;
    frames_start(&cursor, thread);
    return stack_check_allows_cursor(&cursor);
}
