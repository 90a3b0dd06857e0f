#include "agent/probes/threads.h"

#include "agent/heap/thread_stop.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/arena.h"
#include "agent/os/helper_process.h"
#include "agent/probes/stack_capture.h"
#include "agent/shared/host.h"
#include "proto/thread_names.h"

#include "agent/shared/gc_epoch.h"
#include "agent/shared/inbox.h"
#include "agent/shared/latest.h"
#include <stdlib.h>
#include <string.h>

enum { RUNNERS_MAX = 64 };

void threads_name(JNIEnv *jni, jthread thread, struct name *name)
{
    jvmtiThreadInfo info;
    if ((*host.jvmti)->GetThreadInfo(host.jvmti, thread, &info) != JVMTI_ERROR_NONE)
        return;
    name_add(name, info.name ? info.name : "");
    thread_name_screen(name);
    host_free(info.name);
    (*jni)->DeleteLocalRef(jni, info.thread_group);
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
}

static const char *state_name(jint state)
{
    switch (state & JVMTI_JAVA_LANG_THREAD_STATE_MASK) {
    case JVMTI_JAVA_LANG_THREAD_STATE_NEW:
        return "NEW";
    case JVMTI_JAVA_LANG_THREAD_STATE_RUNNABLE:
        return "RUNNABLE";
    case JVMTI_JAVA_LANG_THREAD_STATE_BLOCKED:
        return "BLOCKED";
    case JVMTI_JAVA_LANG_THREAD_STATE_WAITING:
        return "WAITING";
    case JVMTI_JAVA_LANG_THREAD_STATE_TIMED_WAITING:
        return "TIMED_WAITING";
    default:
        return "TERMINATED";
    }
}

/* The frame's name ends in its line, if it has one. The bytecode index is negative in a native method. */
static void describe_place(struct name *frame, jlocation bci, Oomen__Thread *thread, struct arena *arena)
{
    char *line = bci >= 0 ? strrchr(frame->text, ':') : NULL;
    if (line) {
        *line = '\0';
        SET(thread, line, (uint32_t)strtoul(line + 1, NULL, 10));
    }
    if (bci >= 0)
        SET(thread, bci, (uint32_t)bci);
    thread->method = arena_copy_text(arena, frame->text);
}

static void describe_stack(thread_ptr native, Oomen__Thread *thread)
{
    uint64_t size_bytes = UNKNOWN;
    uint64_t used_bytes = UNKNOWN;
    if (native)
        thread_stack_of(native, &size_bytes, &used_bytes);
    SET_KNOWN(thread, stack_size_bytes, size_bytes);
    SET_KNOWN(thread, stack_used_bytes, used_bytes);
}

/* Threads in Java code, whose depth can be read only while they are stopped. */
struct runners {
    size_t count;
    thread_ptr natives[RUNNERS_MAX];
    Oomen__Thread *threads[RUNNERS_MAX];
};

static void describe_runners(void *argument)
{
    const struct runners *runners = argument;
    for (size_t i = 0; i < runners->count; i++)
        describe_stack(runners->natives[i], runners->threads[i]);
}

static void note_means(const Oomen__Threads *threads)
{
    uint64_t sized = 0;
    uint64_t size_bytes = 0;
    uint64_t used_bytes = 0;
    for (size_t i = 0; i < threads->n_threads; i++) {
        const Oomen__Thread *thread = threads->threads[i];
        sized += thread->has_stack_size_bytes != 0;
        size_bytes += thread->has_stack_size_bytes ? thread->stack_size_bytes : 0;
        used_bytes += thread->has_stack_used_bytes ? thread->stack_used_bytes : 0;
    }
    if (sized) {
        latest.mean_stack_bytes = size_bytes / sized;
        latest.mean_stack_used_bytes = used_bytes / sized;
    }
}

/* A Threads record in the making. */
struct thread_list {
    struct arena arena;
    Oomen__Threads threads;
    size_t expected, size_bytes;
};

static bool thread_list_open(struct thread_list *list, size_t expected)
{
    *list = (struct thread_list){.threads = OOMEN__THREADS__INIT, .expected = expected};
    if (!arena_open(&list->arena, (expected + 1) * (sizeof(Oomen__Thread) + (size_t)3 * NAME_BYTES)))
        return false;
    list->threads.threads = ARENA_ARRAY(&list->arena, Oomen__Thread *, expected);
    return true;
}

/* NULL when the record is full. */
static Oomen__Thread *thread_list_add(struct thread_list *list, const struct name *name, jint state)
{
    enum { ENTRY_OVERHEAD_BYTES = 4 };
    Oomen__Threads *threads = &list->threads;
    if (threads->n_threads > 0)
        list->size_bytes +=
            oomen__thread__get_packed_size(threads->threads[threads->n_threads - 1]) + ENTRY_OVERHEAD_BYTES;
    if (threads->n_threads == list->expected || list->size_bytes >= inbox_record_limit_bytes() / 2)
        return NULL;
    Oomen__Thread *thread = ARENA_ARRAY(&list->arena, Oomen__Thread, 1);
    oomen__thread__init(thread);
    thread->name = arena_copy_text(&list->arena, name->text);
    thread->state = (char *)state_name(state);
    return threads->threads[threads->n_threads++] = thread;
}

static void thread_list_post(struct thread_list *list)
{
    SET(&list->threads, omitted, (uint32_t)(list->expected - list->threads.n_threads));
    note_means(&list->threads);
    INBOX_RECORD(threads, THREADS, &list->threads);
    arena_close(&list->arena);
}

static size_t post_threads(JNIEnv *jni, const jvmtiStackInfo *stacks, size_t count)
{
    struct thread_list list;
    if (!thread_list_open(&list, count))
        return 0;
    struct runners runners = {0};
    const uint32_t pauses = gc_pauses;
    for (const jvmtiStackInfo *stack = stacks; stack < stacks + count; stack++) {
        struct name name;
        threads_name(jni, stack->thread, name_clear(&name));
        Oomen__Thread *thread = thread_list_add(&list, &name, stack->state);
        if (!thread)
            break;
        /* The thread has run on, and its method's class could be unloaded under JVMTI. That is safe within a pause, and
         * takes a concurrent collector two. */
        if (stack->frame_count > 0 && gc_pauses - pauses <= 2) {
            stack_name_by_jvmti(jni, stack->frame_buffer, name_clear(&name));
            describe_place(&name, stack->frame_buffer->location, thread, &list.arena);
        }
        const thread_ptr native = hotspot_has(HOTSPOT_METADATA) ? thread_of_object(jni, stack->thread) : 0;
        describe_stack(native, thread);
        if (native && stack->frame_count > 0 && !thread->has_stack_used_bytes && runners.count < RUNNERS_MAX) {
            runners.natives[runners.count] = native;
            runners.threads[runners.count++] = thread;
        }
    }
    if (runners.count > 0)
        thread_stop_call(describe_runners, &runners);
    thread_list_post(&list);
    return list.size_bytes;
}

struct raw_reading {
    struct thread_list *list;
    thread_ptr native;
};

static void read_thread(void *argument)
{
    const struct raw_reading *reading = argument;
    const uintptr_t object = thread_object(reading->native);
    struct name name;
    object_name_thread(object, name_clear(&name));
    struct java_frame top;
    struct frame_cursor cursor;
    frames_start(&cursor, reading->native);
    /* Those with no Java frames are the JVM's own, or have not stopped. */
    const bool has_frame = frames_decode_all(&cursor, &top, 1) > 0;
    Oomen__Thread *thread = has_frame || thread_runs_java(reading->native)
                                ? thread_list_add(reading->list, &name, object_thread_state(object))
                                : NULL;
    if (!thread)
        return;
    const struct stack_bounds stack = thread_stack(reading->native);
    SET(thread, stack_size_bytes, stack.high - stack.low);
    struct registers last;
    if (!has_frame || !thread_last_frame(reading->native, &last))
        return;
    SET(thread, stack_used_bytes, stack.high - last.sp);
    method_name_frame(top.method, top.bci, name_clear(&name));
    describe_place(&name, top.bci, thread, &reading->list->arena);
}

static void read_threads(void *argument)
{
    struct thread_list *list = argument;
    thread_ptr *natives = ARENA_ARRAY(&list->arena, thread_ptr, list->expected);
    const size_t count = threads_list(natives, list->expected);
    for (size_t i = 0; i < count; i++)
        helper_try(read_thread, &(struct raw_reading){list, natives[i]});
}

void threads_record_without_jvmti(void)
{
    struct thread_list list;
    if (!hotspot_has(HOTSPOT_FRAMES) || !objects_can_be_followed() || !thread_list_open(&list, threads_count()))
        return;
    if (helper_run(read_threads, &list))
        thread_list_post(&list);
    else
        arena_close(&list.arena);
}

size_t threads_record(JNIEnv *jni)
{
    jvmtiStackInfo *stacks = NULL;
    jint count = 0;
    size_t size_bytes = 0;
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return 0;
    if ((*host.jvmti)->GetAllStackTraces(host.jvmti, 1, &stacks, &count) == JVMTI_ERROR_NONE) {
        host_allow_references(jni, count);
        size_bytes = post_threads(jni, stacks, (size_t)count);
        host_free(stacks);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return size_bytes;
}
