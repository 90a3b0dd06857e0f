#include "agent/probes/stack_capture.h"

#include "agent/hotspot/hotspot.h"
#include "agent/probes/stack_check.h"
#include "agent/shared/host.h"

#include <string.h>
#include <xxhash.h>

enum { FRAME_TEXT_BYTES = 4096 };

struct capture {
    size_t count;
    uint64_t keys[NATIVE_FRAMES_MAX + STACK_FRAMES_MAX];
    uint64_t key;
};

struct frame_texts {
    size_t size_bytes;
    char texts[FRAME_TEXT_BYTES];
};

static void add_key(struct capture *capture, uint64_t key)
{
    capture->keys[capture->count++] = key | 1U << 16U;
    capture->key = hash_pair(capture->key, key);
}

static void begin(struct capture *capture, const struct origin *origin)
{
    capture->count = 0;
    capture->key = XXH3_64bits(origin->class_name.bytes, origin->class_name.length) + origin->area;
    for (size_t i = 0; i < origin->native_count; i++)
        add_key(capture, hash_pair(origin->native_frames[i], 0));
}

static void add_text(struct frame_texts *texts, const struct name *name)
{
    if (texts->size_bytes + name->length + 1 > sizeof texts->texts)
        return;
    memcpy(texts->texts + texts->size_bytes, name->text, name->length + 1);
    texts->size_bytes += name->length + 1;
}

static void post_frame(uint64_t key, uintptr_t native_address, const struct frame_texts *texts)
{
    const size_t text_bytes = texts ? texts->size_bytes : 0;
    struct frame_message *message = inbox_reserve(sizeof *message + text_bytes);
    if (!message)
        return;
    *message = (struct frame_message){key, native_address};
    if (texts)
        memcpy(message->texts, texts->texts, text_bytes);
    inbox_post(message, MESSAGE_FRAME);
    inbox_mark_known(key);
}

__attribute__((noinline)) static void post_stack(const struct capture *capture, const struct origin *origin)
{
    for (size_t i = 0; i < origin->native_count; i++)
        if (!inbox_knows(capture->keys[i]))
            post_frame(capture->keys[i], origin->native_frames[i], NULL);
    struct name name;
    name_add_class(name_clear(&name), origin->class_name);
    const size_t key_bytes = capture->count * sizeof *capture->keys;
    struct stack_message *message = inbox_reserve(sizeof *message + key_bytes + name.length + 1);
    if (!message)
        return;
    *message = (struct stack_message){capture->key, origin->area, (uint32_t)capture->count};
    memcpy(message->frame_keys, capture->keys, key_bytes);
    memcpy(message->frame_keys + capture->count, name.text, name.length + 1);
    inbox_post(message, MESSAGE_STACK);
    inbox_mark_known(capture->key);
}

/* Finishes the key, and says whether the recorder still needs the stack. */
static bool is_news(struct capture *capture)
{
    capture->key |= 1U << 16U;
    return !inbox_knows(capture->key);
}

static void post_decoded_frame(uint64_t key, const struct machine_frame *frame)
{
    struct java_frame inlined[INLINED_MAX];
    struct frame_texts texts;
    texts.size_bytes = 0;
    const size_t count = frame_methods(frame, inlined);
    for (size_t i = 0; i < count; i++) {
        struct name name;
        method_name_frame(inlined[i].method, inlined[i].bci, name_clear(&name));
        add_text(&texts, &name);
    }
    post_frame(key, 0, &texts);
}

static bool knows_frames(const struct capture *capture, size_t first)
{
    for (size_t i = first; i < capture->count; i++)
        if (!inbox_knows(capture->keys[i]))
            return false;
    return true;
}

/* Reads the stack again. Keeping the frames from the first time would touch two more pages of every thread's stack. */
__attribute__((noinline)) static void post_decoded_frames(thread_ptr thread, const struct capture *capture,
                                                          size_t first)
{
    struct frame_cursor cursor;
    struct machine_frame frame;
    frames_start(&cursor, thread);
    for (size_t i = first; i < capture->count && frames_next(&cursor, &frame); i++)
        if (!inbox_knows(capture->keys[i]))
            post_decoded_frame(capture->keys[i], &frame);
}

/* 0 if a whole stack was wanted and the decoder could not reach its bottom. */
static uint64_t capture_by_decoder(thread_ptr thread, const struct origin *origin, bool must_be_whole)
{
    struct capture capture;
    struct frame_cursor cursor = {.reached_bottom = true};
    begin(&capture, origin);
    if (thread)
        frames_start(&cursor, thread);
    size_t count = 0;
    for (struct machine_frame frame; thread && count < STACK_FRAMES_MAX && frames_next(&cursor, &frame); count++)
        add_key(&capture, frame_key(&frame));
    if (must_be_whole && !cursor.reached_bottom && count < STACK_FRAMES_MAX)
        return 0;
    if (is_news(&capture)) {
        if (!knows_frames(&capture, origin->native_count))
            post_decoded_frames(thread, &capture, origin->native_count);
        post_stack(&capture, origin);
    }
    return capture.key;
}

static int32_t line_by_jvmti(const jvmtiFrameInfo *frame)
{
    jvmtiLineNumberEntry *lines = NULL;
    jint count = 0;
    if (frame->location < 0 ||
        (*host.jvmti)->GetLineNumberTable(host.jvmti, frame->method, &count, &lines) != JVMTI_ERROR_NONE)
        return -1;
    jvmtiLineNumberEntry best = {-1, -1};
    for (jint i = 0; i < count && best.start_location != frame->location; i++)
        if (lines[i].start_location <= frame->location && lines[i].start_location >= best.start_location)
            best = lines[i];
    host_free(lines);
    return best.line_number;
}

void stack_name_by_jvmti(JNIEnv *jni, const jvmtiFrameInfo *frame, struct name *name)
{
    jvmtiEnv *jvmti = host.jvmti;
    jclass holder = NULL;
    char *signature = NULL;
    char *method = NULL;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, frame->method, &holder) != JVMTI_ERROR_NONE) {
        name_add(name, "unknown");
        return;
    }
    if ((*jvmti)->GetClassSignature(jvmti, holder, &signature, NULL) == JVMTI_ERROR_NONE) {
        if ((*jvmti)->GetMethodName(jvmti, frame->method, &method, NULL, NULL) == JVMTI_ERROR_NONE) {
            name_add_member(name, raw_text_of(signature), raw_text_of(method), line_by_jvmti(frame));
            host_free(method);
        }
        host_free(signature);
    }
    (*jni)->DeleteLocalRef(jni, holder);
}

__attribute__((noinline)) static uint64_t capture_by_jvmti(JNIEnv *jni, const struct origin *origin)
{
    struct capture capture;
    jvmtiFrameInfo frames[STACK_FRAMES_MAX];
    jint count = 0;
    if ((*host.jvmti)->GetStackTrace(host.jvmti, NULL, 0, STACK_FRAMES_MAX, frames, &count) != JVMTI_ERROR_NONE)
        count = 0;
    begin(&capture, origin);
    for (jint i = 0; i < count; i++)
        add_key(&capture, hash_pair((uintptr_t)frames[i].method, (uint64_t)frames[i].location));
    if (!is_news(&capture))
        return capture.key;
    for (jint i = 0; i < count; i++) {
        const uint64_t key = capture.keys[origin->native_count + (size_t)i];
        if (inbox_knows(key))
            continue;
        struct name name;
        struct frame_texts texts;
        texts.size_bytes = 0;
        stack_name_by_jvmti(jni, &frames[i], name_clear(&name));
        add_text(&texts, &name);
        post_frame(key, 0, &texts);
    }
    post_stack(&capture, origin);
    return capture.key;
}

uint64_t stack_capture_from_event(JNIEnv *jni, const struct origin *origin)
{
    const uint64_t key = stack_check_allows_event(jni) ? capture_by_decoder(thread_of(jni), origin, true) : 0;
    return key ? key : capture_by_jvmti(jni, origin);
}

uint64_t stack_capture_from_hook(thread_ptr thread, const struct origin *origin)
{
    return capture_by_decoder(thread, origin, false);
}

bool stack_is_inside(thread_ptr thread, struct method_slot method)
{
    struct frame_cursor cursor;
    struct machine_frame top;
    if (!thread || !method.klass || !hotspot_has(HOTSPOT_FRAMES))
        return false;
    frames_start(&cursor, thread);
    return frames_next(&cursor, &top) && frame_method(&top) == method_in_slot(method);
}
