#include "agent/probes/threads.h"

#include "agent/base/arena.h"
#include "agent/heap/standstill.h"
#include "agent/host.h"
#include "agent/hotspot/hotspot.h"
#include "agent/probes/routes.h"
#include "agent/recorder/journal.h"

#include <stdlib.h>
#include <string.h>

enum { RUNNERS_MAX = 64 };

static _Atomic uint64_t mean_size_bytes = UNKNOWN, mean_used_bytes = UNKNOWN;

void threads_mean_stack(uint64_t *size_bytes, uint64_t *used_bytes)
{
    *size_bytes = mean_size_bytes;
    *used_bytes = mean_used_bytes;
}

void threads_name(JNIEnv *jni, jthread thread, struct name *name)
{
    jvmtiThreadInfo info;
    if ((*host.jvmti)->GetThreadInfo(host.jvmti, thread, &info) != JVMTI_ERROR_NONE)
        return;
    name_add(name, info.name ? info.name : "");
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

static void describe_place(JNIEnv *jni, const jvmtiFrameInfo *frame, Oomen__Thread *thread, struct arena *arena)
{
    struct name name;
    routes_name_by_jvmti(jni, frame, name_clear(&name));
    char *line = frame->location >= 0 ? strrchr(name.text, ':') : NULL;
    if (line) {
        *line = '\0';
        SET(thread, line, (uint32_t)strtoul(line + 1, NULL, 10));
    }
    if (frame->location >= 0)
        SET(thread, bci, (uint32_t)frame->location);
    thread->method = arena_copy_text(arena, name.text);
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
        mean_size_bytes = size_bytes / sized;
        mean_used_bytes = used_bytes / sized;
    }
}

static size_t post_threads(JNIEnv *jni, const jvmtiStackInfo *stacks, size_t count)
{
    enum { ENTRY_OVERHEAD_BYTES = 4 };
    struct arena arena;
    if (!arena_open(&arena, (count + 1) * (sizeof(Oomen__Thread) + (size_t)3 * NAME_BYTES)))
        return 0;
    Oomen__Threads threads = OOMEN__THREADS__INIT;
    threads.threads = ARENA_ARRAY(&arena, Oomen__Thread *, count);
    struct runners runners = {0};
    size_t size_bytes = 0;
    for (; threads.n_threads < count && size_bytes < journal_record_limit_bytes() / 2; threads.n_threads++) {
        const jvmtiStackInfo *stack = &stacks[threads.n_threads];
        Oomen__Thread *thread = threads.threads[threads.n_threads] = ARENA_ARRAY(&arena, Oomen__Thread, 1);
        oomen__thread__init(thread);
        struct name name;
        threads_name(jni, stack->thread, name_clear(&name));
        thread->name = arena_copy_text(&arena, name.text);
        thread->state = (char *)state_name(stack->state);
        if (stack->frame_count > 0)
            describe_place(jni, stack->frame_buffer, thread, &arena);
        const thread_ptr native = hotspot_has(HOTSPOT_METADATA) ? thread_of_object(jni, stack->thread) : 0;
        describe_stack(native, thread);
        if (native && stack->frame_count > 0 && !thread->has_stack_used_bytes && runners.count < RUNNERS_MAX) {
            runners.natives[runners.count] = native;
            runners.threads[runners.count++] = thread;
        }
        size_bytes += oomen__thread__get_packed_size(thread) + ENTRY_OVERHEAD_BYTES;
    }
    if (runners.count > 0)
        standstill_call(describe_runners, &runners);
    SET(&threads, omitted, (uint32_t)(count - threads.n_threads));
    note_means(&threads);
    INBOX_RECORD(threads, THREADS, &threads);
    arena_close(&arena);
    return size_bytes;
}

size_t threads_record(JNIEnv *jni)
{
    jvmtiStackInfo *stacks = NULL;
    jint count = 0;
    size_t size_bytes = 0;
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return 0;
    if ((*host.jvmti)->GetAllStackTraces(host.jvmti, 1, &stacks, &count) == JVMTI_ERROR_NONE) {
        (*jni)->EnsureLocalCapacity(jni, count + 16); /* or -Xcheck:jni complains of the references that it made */
        (*jni)->ExceptionClear(jni);
        size_bytes = post_threads(jni, stacks, (size_t)count);
        host_free(stacks);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return size_bytes;
}
