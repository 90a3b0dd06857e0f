#include "agent/probes/referee.h"

#include "agent/base/sibling.h"
#include "agent/host.h"
#include "agent/hotspot/frames.h"
#include "agent/hotspot/hotspot.h"

enum { COMPARED_FRAMES = 128, CHECK_EVERY = 1024, TRIALS_NEEDED = 2 };

struct comparison {
    thread_ptr thread;
    jvmtiFrameInfo expected[COMPARED_FRAMES];
    jint expected_count;
    bool agrees;
};

static _Atomic uint32_t trials_passed;
static atomic_flag trial_is_running = ATOMIC_FLAG_INIT;

/* After a redefinition JVMTI's id leads to the new version of a method that is still running in the old. */
static bool frames_match(const struct java_frame *ours, const jvmtiFrameInfo *theirs)
{
    const method_ptr method = method_of_id(theirs->method);
    return ours->bci == theirs->location &&
           (ours->method == method || raw_text_equals(method_name(ours->method), method_name(method)));
}

/* JVMTI ends a virtual thread's stack at its carrier, and we end it where it goes on in the heap. */
static void compare(void *argument)
{
    struct comparison *comparison = argument;
    struct java_frame ours[COMPARED_FRAMES];
    struct frame_cursor cursor;
    frames_start(&cursor, comparison->thread);
    const size_t count = frames_decode_all(&cursor, ours, COMPARED_FRAMES);
    if (cursor.reached_bottom && count < (size_t)comparison->expected_count)
        return;
    for (size_t i = 0; i < least(count, (size_t)comparison->expected_count); i++)
        if (!frames_match(&ours[i], &comparison->expected[i]))
            return;
    comparison->agrees = true;
}

static bool has_compiled_frame(thread_ptr thread)
{
    struct frame_cursor cursor;
    frames_start(&cursor, thread);
    for (struct machine_frame frame; frames_next(&cursor, &frame);)
        if (frame.blob)
            return true;
    return false;
}

/* True if the two were compared. */
static bool check(thread_ptr thread, bool in_sibling)
{
    struct comparison comparison = {.thread = thread};
    if ((*host.jvmti)
            ->GetStackTrace(host.jvmti, NULL, 0, COMPARED_FRAMES, comparison.expected, &comparison.expected_count) !=
        JVMTI_ERROR_NONE)
        return false;
    struct sibling sibling;
    if (!in_sibling)
        compare(&comparison);
    else if (sibling_start(&sibling, compare, &comparison))
        sibling_finish(&sibling, UNKNOWN);
    else
        return false;
    if (!comparison.agrees)
        hotspot_distrust(HOTSPOT_FRAMES, "they differed from JVMTI's");
    return true;
}

bool referee_allows(JNIEnv *jni)
{
    static _Thread_local uint32_t stacks_seen;
    const thread_ptr thread = thread_of(jni);
    if (atomic_load_explicit(&trials_passed, memory_order_relaxed) >= TRIALS_NEEDED) {
        if (++stacks_seen % CHECK_EVERY == 0)
            check(thread, false);
        return hotspot_has(HOTSPOT_FRAMES);
    }
    if (has_compiled_frame(thread) && !atomic_flag_test_and_set(&trial_is_running)) {
        trials_passed += check(thread, true);
        atomic_flag_clear(&trial_is_running);
    }
    return false;
}
