#include "agent/hotspot/hotspot.h"

#include "agent/base/notes.h"
#include "agent/base/sibling.h"
#include "agent/hotspot/counters.h"
#include "agent/hotspot/frames.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/spaces.h"

#include <stdatomic.h>

static const struct unsafe_names SUN_UNSAFE = {"sun/misc/Unsafe", "allocateMemory", "reallocateMemory"};
static const struct unsafe_names JDK_UNSAFE = {"jdk/internal/misc/Unsafe", "allocateMemory0", "reallocateMemory0"};

static const struct jdk_traits supported[] = {
    {8, -7, -6, false, 0, false, false, false, true, false, 0, &SUN_UNSAFE, 44},
    {11, -8, -7, false, 0, true, true, false, true, true, 8, &JDK_UNSAFE, 32},
    {17, -8, -7, false, 0, true, true, true, true, true, 0, &JDK_UNSAFE, 0},
    {21, -8, -7, true, 1, true, true, true, true, true, 0, &JDK_UNSAFE, 0},
    {25, -8, -7, true, 1, false, true, true, false, true, 0, &JDK_UNSAFE, 0},
};

struct jdk_traits jdk;
static _Atomic uint32_t parts_on;

bool hotspot_has(uint32_t parts)
{
    return (atomic_load_explicit(&parts_on, memory_order_acquire) & parts) == parts;
}

bool hotspot_may_linger_in_death(void)
{
    return jdk.feature != 8 || !vm_flag_is_on("UseG1GC");
}

void hotspot_open(jvmtiEnv *jvmti)
{
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    const uint32_t major = ((uint32_t)version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    const uint32_t feature = major == 1 ? 8 : major;
    for (size_t i = 0; i < COUNT_OF(supported); i++)
        if (supported[i].feature == feature)
            jdk = supported[i];
    if (jdk.feature && vm_open((const void *)(*jvmti)->GetVersionNumber))
        parts_on = HOTSPOT_TABLES;
    else
        notes_add(
            "The agent does not know this JVM (JDK %u), so it uses public interfaces only: no holders, regions or "
            "areas outside the heap.",
            feature);
}

/* What JVMTI and JNI say of a few things, for our own reading to agree with. */
struct witnesses {
    JavaVM *vm;
    JNIEnv *jni;
    thread_ptr thread;
    jfieldID thread_field;
    uintptr_t on_stack;
    jmethodID method; /* Object.toString */
    jlocation last_line_start;
    jint last_line;
    jobject thread_object, thread_class, array;
    jlong thread_object_bytes, array_bytes;
    uint64_t max_heap_bytes;
};

enum { WITNESS_LENGTH = 37, ATTEMPTS = 12 };

static bool prove_metadata(struct vm_lookup *lookup, const struct witnesses *seen)
{
    const method_ptr method = method_of_id(seen->method);
    metadata_open(lookup, method);
    threads_open(lookup, seen->vm, seen->jni, seen->thread, seen->thread_field);
    if (lookup->missing)
        return false;
    struct name name;
    name_add_member(name_clear(&name), klass_name(method_holder(method)), method_name(method), -1);
    const struct stack_bounds stack = thread_stack(seen->thread);
    return __builtin_strcmp(name.text, "java.lang.Object.toString") == 0 && !method_is_native(method) &&
           method_line(method, (int32_t)seen->last_line_start) == seen->last_line &&
           klass_super(method_holder(method)) == 0 && seen->on_stack > stack.low && seen->on_stack < stack.high &&
           !thread_runs_java(seen->thread);
}

static bool prove_spaces(struct vm_lookup *lookup, const struct witnesses *seen)
{
    spaces_open(lookup);
    if (lookup->missing)
        return false;
    const struct space_usage all = spaces_usage(NULL, NULL).all;
    if (all.committed_bytes == 0 || all.committed_bytes > 2 * seen->max_heap_bytes ||
        all.used_bytes > 2 * seen->max_heap_bytes || spaces_full_collections() > spaces_collections())
        return false;
    const uintptr_t object = heap_shape.low ? handle_object(seen->array) : 0;
    const struct span span = spaces_span_at(object);
    return !heap_shape.low || (object >= span.bottom && object < span.top);
}

static bool has_offset(klass_ptr klass, uint32_t offset_bytes)
{
    uint32_t offsets[64];
    const size_t count = klass_reference_offsets(klass, object_format.reference_bytes, offsets, COUNT_OF(offsets));
    for (size_t i = 0; i < count; i++)
        if (offsets[i] == offset_bytes)
            return true;
    return false;
}

/* Only the ZGC without generations colours these. */
static uintptr_t local_object(jobject local)
{
    return heap_shape.generational ? peek_word((uintptr_t)local) : handle_follow(local);
}

static bool prove_objects(struct vm_lookup *lookup, const struct witnesses *seen)
{
    const uintptr_t array = peek_word((uintptr_t)seen->array);
    objects_open(lookup, array);
    if (lookup->missing)
        return false;
    const struct object_format *format = &object_format;
    const klass_ptr array_class = object_class(format, array);
    if (!klass_is_named(array_class, "[I") || array_length(format, array) != WITNESS_LENGTH ||
        rounded_up(array_bytes(klass_layout(array_class), WITNESS_LENGTH), format->alignment_bytes) !=
            (uint64_t)seen->array_bytes)
        return false;
    if (!heap_shape.low)
        return true;
    const uintptr_t thread = local_object(seen->thread_object);
    const klass_ptr thread_class = object_class(format, thread);
    const uintptr_t mirror = local_object(seen->thread_class);
    if (!thread || !mirror)
        return false;
    object_format.mirror_loader_offset = klass_field_offset(object_class(format, mirror), "classLoader");
    const uint32_t name_offset = klass_field_offset(thread_class, "name");
    const uintptr_t name = reference_at(format, thread + name_offset);
    return name && name < spaces_span_at(name).top && format->mirror_loader_offset &&
           thread_object(seen->thread) == thread && klass_mirror(thread_class) == mirror &&
           mirror_class(format, mirror) == thread_class &&
           instance_bytes(klass_layout(thread_class)) == (uint64_t)seen->thread_object_bytes &&
           peek_word(thread + klass_field_offset(thread_class, "eetop")) == seen->thread &&
           has_offset(thread_class, name_offset) && klass_is_named(object_class(format, name), "java/lang/String");
}

static bool prove_code(struct vm_lookup *lookup, const struct witnesses *seen)
{
    (void)seen;
    code_open(lookup);
    const uintptr_t call_stub = vm_static_word(lookup, "StubRoutines::_call_stub_return_address");
    if (lookup->missing)
        return false;
    for (size_t i = 0; i < code_heap_count(); i++)
        if (code_heap_usage(i).committed_bytes > code_heap_usage(i).reserved_bytes)
            return false;
    const blob_ptr blob = code_blob_at(call_stub);
    return blob && __builtin_strstr(code_blob_name(blob), "tub") && !code_blob_is_method(blob);
}

/* There are no Java frames yet. The referee tries the decoder on those that come. */
static bool prove_frames(struct vm_lookup *lookup, const struct witnesses *seen)
{
    (void)seen;
    frames_open(lookup);
    return !lookup->missing;
}

static const struct part {
    enum hotspot_part part;
    uint32_t needs;
    bool (*prove)(struct vm_lookup *, const struct witnesses *);
    const char *name, *loss;
} parts[] = {
    {HOTSPOT_METADATA, 0, prove_metadata, "class metadata", "there are no holders, and stacks cost more"},
    {HOTSPOT_SPACES, 0, prove_spaces, "heap spaces", "there are no spaces, regions or holders"},
    {HOTSPOT_OBJECTS, HOTSPOT_METADATA | HOTSPOT_SPACES, prove_objects, "objects", "there are no holders or headers"},
    {HOTSPOT_CODE, 0, prove_code, "code cache", "its use is unknown, and stacks cost more"},
    {HOTSPOT_FRAMES, HOTSPOT_METADATA | HOTSPOT_CODE, prove_frames, "stack frames",
     "stacks cost more, and are missing outside the heap"},
};

struct trial {
    const struct witnesses *seen;
    size_t current;
    uint32_t passed;
    struct vm_lookup lookups[COUNT_OF(parts)];
};

static void try_part(void *argument)
{
    struct trial *trial = argument;
    if (parts[trial->current].prove(&trial->lookups[trial->current], trial->seen))
        trial->passed |= parts[trial->current].part;
}

static bool is_unproven(const struct trial *trial, size_t index)
{
    return !(trial->passed & parts[index].part) && (trial->passed & parts[index].needs) == parts[index].needs;
}

/* In a running JVM, a collection may move the witnesses in the middle of a trial. A missing field stays missing. */
static bool is_worth_trying(const struct trial *trial)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (is_unproven(trial, i) && !trial->lookups[i].missing)
            return true;
    return false;
}

static void try_parts(void *argument)
{
    struct trial *trial = argument;
    for (trial->current = 0; trial->current < COUNT_OF(parts); trial->current++)
        if (is_unproven(trial, trial->current) && !trial->lookups[trial->current].missing)
            sibling_try(try_part, trial);
}

static bool call_witnesses(jvmtiEnv *jvmti, JNIEnv *jni, struct witnesses *seen)
{
    const struct JNINativeInterface_ *java = *jni;
    if ((*jvmti)->GetCurrentThread(jvmti, &seen->thread_object) != JVMTI_ERROR_NONE || !seen->thread_object ||
        !(seen->array = java->NewIntArray(jni, WITNESS_LENGTH)))
        return false;
    seen->thread_class = java->GetObjectClass(jni, seen->thread_object);
    jfieldID native_thread = seen->thread_field = java->GetFieldID(jni, seen->thread_class, "eetop", "J");
    if (!native_thread)
        return false;
    seen->thread = (thread_ptr)java->GetLongField(jni, seen->thread_object, native_thread);
    seen->method = java->GetMethodID(jni, java->GetSuperclass(jni, java->GetObjectClass(jni, seen->array)), "toString",
                                     "()Ljava/lang/String;");
    (*jvmti)->GetObjectSize(jvmti, seen->thread_object, &seen->thread_object_bytes);
    (*jvmti)->GetObjectSize(jvmti, seen->array, &seen->array_bytes);
    jvmtiLineNumberEntry *lines = NULL;
    jint count = 0;
    if (seen->method && (*jvmti)->GetLineNumberTable(jvmti, seen->method, &count, &lines) == JVMTI_ERROR_NONE) {
        seen->last_line_start = lines[count - 1].start_location;
        seen->last_line = lines[count - 1].line_number;
        (*jvmti)->Deallocate(jvmti, (unsigned char *)lines);
    }
    return seen->method != NULL;
}

static void note_loss(const struct part *part, const char *why)
{
    notes_add("The agent does not read this JVM's %s (%.70s), so %s.", part->name, why, part->loss);
}

void hotspot_prove(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (!hotspot_has(HOTSPOT_TABLES))
        return;
    counters_open();
    spaces_choose_collector();
    struct witnesses seen = {.jni = jni, .last_line = -1, .max_heap_bytes = vm_flag_u64("MaxHeapSize")};
    (*jni)->GetJavaVM(jni, &seen.vm);
    seen.on_stack = (uintptr_t)&seen;
    struct trial trial = {.seen = &seen};
    const bool has_witnesses = call_witnesses(jvmti, jni, &seen);
    bool tried = false;
    (*jni)->ExceptionClear(jni);

    for (uint32_t attempt = 0; has_witnesses && attempt < ATTEMPTS && is_worth_trying(&trial); attempt++) {
        tried = sibling_run(try_parts, &trial);
        (*jni)->IsSameObject(jni, seen.array, NULL); /* waits out a pause */
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (is_unproven(&trial, i))
            note_loss(&parts[i], !tried                     ? "its self-test could not be started"
                                 : trial.lookups[i].missing ? trial.lookups[i].missing
                                                            : "its self-test failed");
    parts_on |= trial.passed;
}

void hotspot_distrust(enum hotspot_part part, const char *why)
{
    parts_on &= ~(uint32_t)part;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].part == part)
            note_loss(&parts[i], why);
}
