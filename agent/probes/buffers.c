#include "agent/probes/buffers.h"

#include "agent/hotspot/hotspot.h"
#include "agent/os/numbers.h"
#include "agent/shared/host.h"
#include "proto/names.h"

#include <string.h>

enum source { BITS, VM, UNMAPPER, NETTY, SOURCE_COUNT };

/* Each JDK has one of the spellings. Netty may be shaded into any package. */
static const struct {
    enum source source;
    const char *ending;
} classes[] = {
    {BITS, "Ljava/nio/Bits;"},
    {VM, "Ljdk/internal/misc/VM;"},
    {VM, "Lsun/misc/VM;"},
    {UNMAPPER, "Lsun/nio/ch/FileChannelImpl$Unmapper;"},
    {UNMAPPER, "Lsun/nio/ch/FileChannelImpl$DefaultUnmapper;"},
    {NETTY, "/util/internal/PlatformDependent;"},
};

/* A field that holds a long or an int, or an AtomicLong. */
enum value {
    DIRECT,
    DIRECT_COUNT,
    DIRECT_LIMIT,
    BACKLOG,
    MAPPED,
    MAPPED_COUNT,
    NETTY_DIRECT,
    NETTY_LIMIT,
    VALUE_COUNT
};

static const struct {
    enum source source;
    const char *names[2];
} fields[VALUE_COUNT] = {
    [DIRECT] = {BITS, {"TOTAL_CAPACITY", "totalCapacity"}},
    [DIRECT_COUNT] = {BITS, {"COUNT", "count"}},
    [DIRECT_LIMIT] = {VM, {"directMemory"}},
    [BACKLOG] = {VM, {"finalRefCount"}},
    [MAPPED] = {UNMAPPER, {"totalCapacity"}},
    [MAPPED_COUNT] = {UNMAPPER, {"count"}},
    [NETTY_DIRECT] = {NETTY, {"DIRECT_MEMORY_COUNTER"}},
    [NETTY_LIMIT] = {NETTY, {"DIRECT_MEMORY_LIMIT"}},
};

/* Where a value is read from. Only the JDK's own classes are held, so no class loader is. */
struct reader {
    jobject atomic;
    jclass holder;
    jfieldID field;
    char type;
};

static struct {
    _Atomic(jweak) candidates[COUNT_OF(classes)]; /* loaded, and not yet found initialised */
    struct reader readers[VALUE_COUNT];
    _Atomic uint64_t values[VALUE_COUNT], heap_used_bytes, heap_committed_bytes;
    jobject runtime;
    jmethodID max_memory, total_memory, free_memory;
    atomic_flag is_polling;
} java;

void buffers_note_class(JNIEnv *jni, jclass loaded, const char *signature)
{
    const struct raw_text text = raw_text_of(signature);
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (raw_text_ends_with(text, classes[i].ending) && !java.candidates[i])
            java.candidates[i] = (*jni)->NewWeakGlobalRef(jni, loaded);
}

/* By JVMTI, since a JNI look-up that fails would allocate an error. */
static jfieldID find_field(jclass holder, const char *const names[2], char *type)
{
    jvmtiEnv *jvmti = host.jvmti;
    jfieldID *all = NULL;
    jfieldID found = NULL;
    jint count = 0;
    if ((*jvmti)->GetClassFields(jvmti, holder, &count, &all) != JVMTI_ERROR_NONE)
        return NULL;
    for (jint i = 0; i < count && !found; i++) {
        char *name = NULL;
        char *signature = NULL;
        if ((*jvmti)->GetFieldName(jvmti, holder, all[i], &name, &signature, NULL) != JVMTI_ERROR_NONE)
            continue;
        const bool is_number =
            strchr("IJ", *signature) || strcmp(signature, "Ljava/util/concurrent/atomic/AtomicLong;") == 0;
        if (is_number && (strcmp(name, names[0]) == 0 || (names[1] && strcmp(name, names[1]) == 0))) {
            found = all[i];
            *type = *signature;
        }
        host_free(name);
        host_free(signature);
    }
    host_free(all);
    return found;
}

static void bind(JNIEnv *jni, enum value value, jclass holder)
{
    struct reader reader = {0};
    reader.field = find_field(holder, fields[value].names, &reader.type);
    if (!reader.field || java.readers[value].field)
        return;
    if (reader.type == 'L') {
        jobject atomic = (*jni)->GetStaticObjectField(jni, holder, reader.field);
        if (!atomic)
            return;
        reader.field = find_field((*jni)->GetObjectClass(jni, atomic), (const char *[2]){"value"}, &reader.type);
        reader.atomic = (*jni)->NewGlobalRef(jni, atomic);
    } else if (fields[value].source == NETTY) {
        java.values[value] = (uint64_t)(reader.type == 'J' ? (*jni)->GetStaticLongField(jni, holder, reader.field) : 0);
    } else {
        reader.holder = (*jni)->NewGlobalRef(jni, holder);
    }
    java.readers[value] = reader;
}

static void bind_initialised_classes(JNIEnv *jni)
{
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        jweak candidate = java.candidates[i];
        if (!candidate || (*jni)->PushLocalFrame(jni, 16) != JNI_OK)
            continue;
        jclass holder = (*jni)->NewLocalRef(jni, candidate);
        jint status = 0;
        if (holder)
            (*host.jvmti)->GetClassStatus(host.jvmti, holder, &status);
        for (enum value value = 0; value < VALUE_COUNT; value++)
            if (fields[value].source == classes[i].source && status & JVMTI_CLASS_STATUS_INITIALIZED)
                bind(jni, value, holder);
        if (!holder || status & (JVMTI_CLASS_STATUS_INITIALIZED | JVMTI_CLASS_STATUS_ERROR)) {
            java.candidates[i] = NULL;
            (*jni)->DeleteWeakGlobalRef(jni, candidate);
        }
        (*jni)->PopLocalFrame(jni, NULL);
    }
}

static uint64_t ask_runtime(JNIEnv *jni, jmethodID method)
{
    const jlong bytes = java.runtime ? (*jni)->CallLongMethod(jni, java.runtime, method) : -1;
    if (!(*jni)->ExceptionCheck(jni))
        return (uint64_t)bytes;
    (*jni)->ExceptionClear(jni);
    return UNKNOWN;
}

void buffers_open(JNIEnv *jni)
{
    java.heap_used_bytes = java.heap_committed_bytes = UNKNOWN;
    const struct JNINativeInterface_ *call = *jni;
    jclass runtime = call->FindClass(jni, "java/lang/Runtime");
    jmethodID get = runtime ? call->GetStaticMethodID(jni, runtime, "getRuntime", "()Ljava/lang/Runtime;") : NULL;
    jobject instance = get ? call->CallStaticObjectMethod(jni, runtime, get) : NULL;
    if (call->ExceptionCheck(jni) || !instance) {
        call->ExceptionClear(jni);
        return;
    }
    java.max_memory = call->GetMethodID(jni, runtime, "maxMemory", "()J");
    java.total_memory = call->GetMethodID(jni, runtime, "totalMemory", "()J");
    java.free_memory = call->GetMethodID(jni, runtime, "freeMemory", "()J");
    java.runtime = call->NewGlobalRef(jni, instance);
    host.heap_limit_bytes = ask_runtime(jni, java.max_memory);
}

void buffers_poll_fields(JNIEnv *jni)
{
    if (atomic_flag_test_and_set(&java.is_polling))
        return;
    bind_initialised_classes(jni);
    for (enum value value = 0; value < VALUE_COUNT; value++) {
        const struct reader *reader = &java.readers[value];
        if (reader->atomic && reader->field)
            java.values[value] = (uint64_t)(*jni)->GetLongField(jni, reader->atomic, reader->field);
        else if (reader->holder && reader->type == 'J')
            java.values[value] = (uint64_t)(*jni)->GetStaticLongField(jni, reader->holder, reader->field);
        else if (reader->holder)
            java.values[value] = (uint64_t)(*jni)->GetStaticIntField(jni, reader->holder, reader->field);
    }
    atomic_flag_clear(&java.is_polling);
}

void buffers_poll(JNIEnv *jni)
{
    buffers_poll_fields(jni);
    if (hotspot_has(HOTSPOT_SPACES))
        return;
    java.heap_committed_bytes = ask_runtime(jni, java.total_memory);
    java.heap_used_bytes = excess(java.heap_committed_bytes, ask_runtime(jni, java.free_memory));
}

struct buffer_usage buffers_read(void)
{
    const bool has_polled = java.values[DIRECT_LIMIT] != 0;
    struct buffer_usage usage = {java.values[DIRECT],      java.values[DIRECT_LIMIT], java.values[DIRECT_COUNT],
                                 java.values[MAPPED],      java.values[BACKLOG],      java.heap_used_bytes,
                                 java.heap_committed_bytes};
    if (!has_polled)
        usage = (struct buffer_usage){
            UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, usage.heap_used_bytes, usage.heap_committed_bytes};
    usage.mapped_count = java.values[MAPPED_COUNT];
    const uint64_t netty_bytes = java.values[NETTY_DIRECT];
    usage.all_direct_bytes = java.values[DIRECT] + netty_bytes;
    const uint64_t netty_limit_bytes = java.values[NETTY_LIMIT];
    if (has_polled && (int64_t)netty_limit_bytes > 0 &&
        (double)netty_bytes / (double)netty_limit_bytes >
            (double)usage.direct_bytes / (double)usage.direct_limit_bytes) {
        usage.direct_bytes = netty_bytes;
        usage.direct_limit_bytes = netty_limit_bytes;
    }
    return usage;
}
