#include "agent/hotspot/self_test.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/frames.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/spaces.h"
#include "agent/hotspot/witnesses.h"
#include "agent/os/helper_process.h"
#include "agent/os/notes.h"

#include <stdlib.h>
#include <string.h>

enum {
    ATTEMPTS = 12,
    LOCAL_REFERENCES = 16,
    CLASSES_MAX = 1 << 20,
    THREADS_MAX = 1 << 16,
    REFERENCE_FIELDS_MAX = 256,
    HEAP_SLACK_BYTES = 4 << 20,
};

/* What a proof has to work with. It runs in the helper process. */
struct bench {
    struct vm_lookup *lookup;
    const struct witnesses *seen;
    uintptr_t *list; /* room for CLASSES_MAX addresses */
};

static size_t occurrences(const uintptr_t *list, size_t count, uintptr_t wanted)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += list[i] == wanted;
    return found;
}

static bool prove_counters(const struct bench *bench)
{
    (void)bench;
    return counters_open();
}

static bool methods_agree(klass_ptr object, const struct witnesses *seen)
{
    const method_ptr method = method_in_slot(klass_find_method(object, seen->method));
    const method_ptr native = method_in_slot(klass_find_method(object, seen->native_method));
    if (!method || !native)
        return false;
    struct name name;
    name_add_member(name_clear(&name), klass_name(method_holder(method)), method_name(method), -1);
    return strcmp(name.text, "java.lang.Object.toString") == 0 && !method_is_native(method) &&
           method_is_native(native) && method_bytecode_count(method) == seen->last_bci + 1 &&
           method_line(method, (int32_t)seen->last_line_start) == seen->last_line;
}

/* Reaching the last name takes reading every kind of entry before it rightly. */
static bool fields_agree(klass_ptr thread, const struct witnesses *seen)
{
    jint count = 0;
    struct fields field;
    for (fields_start(&field, thread); fields_next(&field);)
        count++;
    return count == seen->thread_field_count &&
           raw_text_equals(fields_name(&field), raw_text_of(seen->last_thread_field));
}

static bool class_list_agrees(const struct bench *bench, klass_ptr thread)
{
    static const char *const wanted[] = {"java/lang/OutOfMemoryError", "[I", "[[I", "[Ljava/lang/String;"};
    const size_t count = klass_list(bench->list, CLASSES_MAX);
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        size_t at = 0;
        while (at < count && !klass_is_named(bench->list[at], wanted[i]))
            at++;
        if (at == count)
            return false;
    }
    return count < CLASSES_MAX && occurrences(bench->list, count, thread) == 1;
}

static bool threads_agree(const struct bench *bench)
{
    const struct witnesses *seen = bench->seen;
    const struct stack_bounds stack = thread_stack(seen->thread);
    const size_t count = threads_list(bench->list, THREADS_MAX);
    return seen->on_stack > stack.low && seen->on_stack < stack.high && stack.high - stack.low <= STACK_MAX_BYTES &&
           thread_runs_native(seen->thread) && !thread_runs_java(seen->thread) &&
           occurrences(bench->list, count, seen->thread) == 1 &&
           thread_tlab_may_hold(seen->thread, peek_word((uintptr_t)seen->outer_array)) &&
           distance(threads_count(), count) <= count / 4;
}

static bool prove_metadata(const struct bench *bench)
{
    const struct witnesses *seen = bench->seen;
    metadata_open(bench->lookup, seen->object_class);
    threads_open(bench->lookup, seen->vm, seen->jni, seen->thread, seen->thread_field);
    if (bench->lookup->missing)
        return false;
    const klass_ptr object = klass_of_local(seen->object_class);
    const klass_ptr thread = klass_of_local(seen->base_thread_class);
    return klass_super(object) == 0 && klass_super(thread) == object && methods_agree(object, seen) &&
           fields_agree(thread, seen) && class_list_agrees(bench, thread) && threads_agree(bench);
}

/* The JVM runs on between its answer and ours, and each collector rounds in its own way. */
static bool is_about(uint64_t ours_bytes, uint64_t theirs_bytes)
{
    return distance(ours_bytes, theirs_bytes) <= theirs_bytes / 3 + HEAP_SLACK_BYTES;
}

static bool lies_in_a_span(uintptr_t object)
{
    const struct span span = spaces_span_at(object);
    return object >= span.bottom && object < span.top && span.top <= heap_shape.high &&
           span.kind > OOMEN__REGION_KIND__REGION_FREE && span.kind != OOMEN__REGION_KIND__REGION_HUMONGOUS;
}

static bool spans_agree(const struct witnesses *seen)
{
    const uint64_t reserved_bytes = heap_shape.high - heap_shape.low;
    if (reserved_bytes < seen->heap_committed_bytes ||
        (heap_shape.region_bytes && heap_shape.region_bytes * heap_shape.span_count != reserved_bytes))
        return false;
    return spaces_are_laid_out_soundly() && lies_in_a_span(handle_object(seen->array));
}

static bool prove_spaces(const struct bench *bench)
{
    spaces_open(bench->lookup);
    if (bench->lookup->missing)
        return false;
    const struct heap_usage usage = spaces_usage(NULL, NULL);
    return is_about(usage.all.committed_bytes, bench->seen->heap_committed_bytes) &&
           is_about(spaces_heap_limit_bytes(&usage), bench->seen->heap_limit_bytes) && usage.all.used_bytes > 0 &&
           usage.all.used_bytes <= 2 * usage.all.committed_bytes && spaces_full_collections() <= spaces_collections() &&
           (!heap_shape.low || spans_agree(bench->seen));
}

/* Only the ZGC without generations colours these. */
static uintptr_t local_object(jobject local)
{
    return gc_traits.is_generational ? peek_word((uintptr_t)local) : handle_follow(local);
}

static bool array_agrees(uintptr_t array, const struct witnesses *seen)
{
    const struct object_format *format = &object_format;
    const klass_ptr klass = object_class(format, array);
    const int32_t layout = klass_layout(klass);
    struct header header;
    return klass_is_named(klass, "[I") && array_length(format, array) == WITNESS_LENGTH &&
           !array_holds_references(layout) &&
           rounded_up(array_bytes(layout, WITNESS_LENGTH), format->alignment_bytes) == (uint64_t)seen->array_bytes &&
           object_has_sound_mark(format, array) && header_read(array, &header) && !header.locked && !header.inflated &&
           header.hash == (uint32_t)seen->array_hash;
}

struct search {
    uintptr_t wanted;
    bool is_found;
};

static void compare_root(void *argument, uintptr_t object)
{
    struct search *search = argument;
    search->is_found |= object == search->wanted;
}

static bool references_agree(const struct bench *bench)
{
    const struct witnesses *seen = bench->seen;
    const struct object_format *format = &object_format;
    const uintptr_t outer = local_object(seen->outer_array);
    const int32_t layout = klass_layout(object_class(format, outer));
    struct search search = {local_object(seen->array)};
    handles_visit_globals(seen->global_array, compare_root, &search);
    return search.is_found && handle_follow(seen->weak_array) == search.wanted && lies_in_a_span(search.wanted) &&
           array_holds_references(layout) &&
           occurrences(bench->list, klass_list(bench->list, CLASSES_MAX), object_class(format, outer)) == 1 &&
           reference_at(format, outer + array_header_bytes(layout) + format->reference_bytes) == search.wanted;
}

/* The JVM may add references of its own, which no declaration names. */
static bool maps_cover_fields(klass_ptr klass)
{
    uint32_t offsets[REFERENCE_FIELDS_MAX];
    const size_t count = klass_reference_offsets(klass, object_format.reference_bytes, offsets, COUNT_OF(offsets));
    struct fields field;
    for (fields_start(&field, klass); fields_next(&field);) {
        size_t at = 0;
        while (at < count && offsets[at] != field.offset_bytes)
            at++;
        if (!field.is_static && (at < count) != fields_is_reference(&field))
            return false;
    }
    return count < COUNT_OF(offsets) && count * object_format.reference_bytes < instance_bytes(klass_layout(klass));
}

static bool thread_object_agrees(const struct witnesses *seen)
{
    const struct object_format *format = &object_format;
    const uintptr_t thread = local_object(seen->thread_object);
    const uintptr_t mirror = local_object(seen->thread_class);
    const klass_ptr klass = object_class(format, thread);
    const klass_ptr class_class = object_class(format, mirror);
    object_format.mirror_loader_offset = klass_field_offset(class_class, "classLoader");
    const uintptr_t name = object_follow(thread, "name");
    return name && name < spaces_span_at(name).top && klass_is_named(object_class(format, name), "java/lang/String") &&
           format->mirror_loader_offset && thread_object(seen->thread) == thread && klass_mirror(klass) == mirror &&
           mirror_class(format, mirror) == klass &&
           mirror_bytes(format, mirror) >= instance_bytes(klass_layout(class_class)) &&
           mirror + mirror_bytes(format, mirror) <= spaces_span_at(mirror).top &&
           instance_bytes(klass_layout(klass)) == (uint64_t)seen->thread_object_bytes &&
           peek_word(thread + klass_field_offset(klass, "eetop")) == seen->thread &&
           maps_cover_fields(klass_of_local(seen->base_thread_class));
}

static bool prove_objects(const struct bench *bench)
{
    const uintptr_t array = peek_word((uintptr_t)bench->seen->array);
    objects_open(bench->lookup, array);
    return !bench->lookup->missing && zgc_masks_agree() && array_agrees(array, bench->seen) &&
           handle_object(bench->seen->weak_array) == array &&
           (!heap_shape.low || (references_agree(bench) && thread_object_agrees(bench->seen)));
}

static void compare_blob(void *argument, blob_ptr blob, uint64_t size_bytes)
{
    (void)size_bytes;
    compare_root(argument, blob);
}

static bool prove_code(const struct bench *bench)
{
    code_open(bench->lookup);
    const uintptr_t call_stub = vm_static_word(bench->lookup, "StubRoutines::_call_stub_return_address");
    if (bench->lookup->missing)
        return false;
    struct search search = {code_blob_at(call_stub)};
    uint64_t reserved_bytes = 0;
    for (size_t i = 0; i < code_heap_count(); i++) {
        const struct code_heap_usage usage = code_heap_usage(i);
        if (usage.committed_bytes > usage.reserved_bytes)
            return false;
        reserved_bytes += usage.reserved_bytes;
        code_heap_visit(i, compare_blob, &search);
    }
    return search.is_found && is_about(reserved_bytes, vm_flag_u64("ReservedCodeCacheSize")) &&
           strstr(code_blob_name(search.wanted), "tub") && !code_blob_is_method(search.wanted);
}

/* There are no Java frames yet. The stack check tries the decoder on those that come. */
static bool prove_frames(const struct bench *bench)
{
    frames_open(bench->lookup);
    return !bench->lookup->missing && frames_know_interpreter();
}

static const struct {
    enum hotspot_part part;
    uint32_t needs;
    bool (*prove)(const struct bench *bench);
} parts[] = {
    {HOTSPOT_COUNTERS, 0, prove_counters}, {HOTSPOT_METADATA, 0, prove_metadata},
    {HOTSPOT_SPACES, 0, prove_spaces},     {HOTSPOT_OBJECTS, HOTSPOT_METADATA | HOTSPOT_SPACES, prove_objects},
    {HOTSPOT_CODE, 0, prove_code},         {HOTSPOT_FRAMES, HOTSPOT_METADATA | HOTSPOT_CODE, prove_frames},
};

struct trial {
    struct witnesses seen;
    uintptr_t *list;
    size_t current;
    uint32_t passed;
    struct vm_lookup lookups[COUNT_OF(parts)];
};

static void try_part(void *argument)
{
    struct trial *trial = argument;
    if (parts[trial->current].prove(&(struct bench){&trial->lookups[trial->current], &trial->seen, trial->list}))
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
            helper_try(try_part, trial);
}

/* False if the proofs did not run. Calling the witnesses afresh also waits out a pause. */
static bool attempt(jvmtiEnv *jvmti, JNIEnv *jni, struct trial *trial)
{
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK)
        return false;
    const bool has_run = witnesses_call(jvmti, jni, &trial->seen) && helper_run(try_parts, trial);
    witnesses_dismiss(&trial->seen);
    (*jni)->PopLocalFrame(jni, NULL);
    return has_run;
}

void self_test_parts(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (!hotspot_has(HOTSPOT_TABLES))
        return;
    gc_traits_choose();
    struct arena arena = {0};
    struct trial trial = {0};
    if (arena_open(&arena, CLASSES_MAX * sizeof *trial.list))
        trial.list = ARENA_ARRAY(&arena, uintptr_t, CLASSES_MAX);
    if (!vm_flag_is_on("UsePerfData"))
        trial.lookups[0].missing = "UsePerfData is off";
    bool has_run = false;
    for (uint32_t i = 0; trial.list && i < ATTEMPTS && is_worth_trying(&trial); i++)
        has_run |= attempt(jvmti, jni, &trial);
    arena_close(&arena);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (is_unproven(&trial, i))
            hotspot_distrust(parts[i].part, trial.lookups[i].missing ? trial.lookups[i].missing
                                            : has_run                ? "its self-test failed"
                                                                     : "its self-test could not be run");
    hotspot_trust(trial.passed);
}

/* JVMTI's own version does not tell JDK 12 from 11. JDK 8 calls itself 1.8. */
static uint32_t feature_version(jvmtiEnv *jvmti)
{
    char *text = NULL;
    if ((*jvmti)->GetSystemProperty(jvmti, "java.vm.specification.version", &text) != JVMTI_ERROR_NONE)
        return 0;
    const uint32_t feature = (uint32_t)strtoul(text + (strncmp(text, "1.", 2) == 0 ? 2 : 0), NULL, 10);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)text);
    return feature;
}

static void prove_flags(void *is_sound)
{
    const uint64_t alignment_bytes = vm_flag_u32("ObjectAlignmentInBytes");
    *(bool *)is_sound = alignment_bytes >= 8 && alignment_bytes <= 256 && vm_flag_u64("NoSuchFlag") == UNKNOWN;
}

void self_test_tables(jvmtiEnv *jvmti)
{
    jdk_choose(feature_version(jvmti));
    if (jdk.feature < JDK_OLDEST || !vm_open((const void *)(*jvmti)->GetVersionNumber)) {
        hotspot_distrust(HOTSPOT_TABLES, "it is not HotSpot 8 or later");
        return;
    }
    /* Without a helper process, a known JDK still gets its hooks on failures, which need only the flags. */
    bool is_sound = false;
    if (helper_test(prove_flags, &is_sound) == HELPER_NOT_RUN ? jdk.feature > JDK_NEWEST : !is_sound) {
        vm_close();
        hotspot_distrust(HOTSPOT_TABLES, "its flags could not be read");
        return;
    }
    if (jdk.feature > JDK_NEWEST)
        notes_add("JDK %u is newer than this agent, which uses each of its internals that passes a self-test.",
                  jdk.feature);
    hotspot_trust(HOTSPOT_TABLES);
}
