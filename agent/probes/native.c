#include "agent/probes/native.h"

#include "agent/hotspot/hotspot.h"
#include "agent/os/allocator.h"
#include "agent/os/clock.h"
#include "agent/os/imports.h"
#include "agent/os/task.h"
#include "agent/os/unwinder.h"
#include "agent/probes/allocations.h"
#include "agent/probes/buffers.h"
#include "agent/probes/jvm_mallocs.h"
#include "agent/probes/stack_capture.h"
#include "agent/probes/stack_check.h"
#include "agent/shared/host.h"
#include "agent/shared/sampled_blocks.h"

#include "agent/shared/latest.h"
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SAMPLES_PER_AREA = 2048,
    INTERVAL_MIN_BYTES = 16 * 1024,
    INTERVAL_MAX_BYTES = 512 * 1024,
    OWNER_FRAMES = 6,
    STACK_NEEDED_BYTES = 64 * 1024 /* with the JVM's guard pages */
};

/* free comes first, so that no block is sampled in a library whose frees we would miss. */
enum call { FREE, REALLOC, MALLOC, CALLOC, POSIX_MEMALIGN, ALIGNED_ALLOC, CALL_COUNT };
enum caller { IN_JVM, IN_LIBRARY, CALLER_COUNT };
enum mapping_call { MUNMAP, MMAP, MMAP64, MAPPING_CALL_COUNT };

/* A private mapping of a file is both: it takes addresses at once, and memory when it is written to. */
enum use { USES_MALLOC = 1, USES_PAGES = 2, USES_FILE = 4 };

/* Where a hook was called from, and its own frame pointer. */
struct call_site {
    uintptr_t return_address, frame;
};

static atomic_bool is_armed;
static struct import_hook mapping_hooks[MAPPING_CALL_COUNT];
static struct import_hook hooks[CALLER_COUNT][CALL_COUNT]; /* filled in below the hooks themselves */
static uint64_t interval_bytes[CALLER_COUNT];
static struct method_slot allocate_memory, reallocate_memory;

static _Thread_local struct {
    int64_t left_bytes[CALLER_COUNT];
    uint64_t chance;
    struct stack_bounds stack;
    bool is_sampling;
} this_thread;

/* The owner is the class of the topmost frame outside Unsafe. Netty makes its direct buffers by hand. */
static void find_owner(thread_ptr thread, struct origin *origin)
{
    struct java_frame frames[OWNER_FRAMES];
    struct frame_cursor cursor;
    frames_start(&cursor, thread);
    const size_t count = frames_decode_all(&cursor, frames, OWNER_FRAMES);
    for (size_t i = 0; i < count && !origin->class_name.length; i++) {
        const struct raw_text holder = klass_name(method_holder(frames[i].method));
        if (!raw_text_ends_with(holder, "/misc/Unsafe"))
            origin->class_name = holder;
    }
    if (raw_text_ends_with(origin->class_name, "java/nio/DirectByteBuffer") ||
        raw_text_ends_with(origin->class_name, "/internal/PlatformDependent0")) {
        origin->area = OOMEN__AREA__AREA_DIRECT;
        origin->class_name = raw_text_of("java/nio/DirectByteBuffer");
    }
}

/* Native code may call malloc on a tiny stack, or on a coroutine's, whose size we cannot know. */
static bool has_room_on_stack(void)
{
    pthread_attr_t attributes;
    if (!this_thread.stack.high && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *low = NULL;
        size_t size_bytes = 0;
        pthread_attr_getstack(&attributes, &low, &size_bytes);
        pthread_attr_destroy(&attributes);
        this_thread.stack = (struct stack_bounds){(uintptr_t)low, (uintptr_t)low + size_bytes};
    }
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here >= this_thread.stack.low + STACK_NEEDED_BYTES && here < this_thread.stack.high;
}

/* The class whose native method has called the JVM, or nothing. Only then is the stack sure to be whole: elsewhere the
 * JVM may be rebuilding frames as it allocates. */
static struct raw_text native_caller(thread_ptr thread)
{
    struct registers last;
    struct frame_cursor cursor;
    struct machine_frame top;
    if (!thread || !thread_last_frame(thread, &last) || !stack_check_allows_hook(thread))
        return raw_text_of("");
    frames_start(&cursor, thread);
    if (!frames_next(&cursor, &top) || top.sp != last.sp || !method_is_native(frame_method(&top)))
        return raw_text_of("");
    return klass_name(method_holder(frame_method(&top)));
}

static bool is_application_class(struct raw_text name)
{
    static const char *const jdk_packages[] = {"java/", "jdk/", "sun/", "com/sun/management/"};
    for (size_t i = 0; i < COUNT_OF(jdk_packages); i++)
        if (raw_text_starts_with(name, jdk_packages[i]))
            return false;
    return name.length > 0;
}

/* The compiler and the collector work for no line in particular, and some of the JDK's native methods move frames. */
static uint64_t capture_jvms_own(thread_ptr thread, uintptr_t frame)
{
    const struct raw_text caller = native_caller(thread);
    enum native_kind kind = jvm_mallocs_kind(frame, this_thread.stack.high);
    if (kind == NATIVE_JVM_OTHER && is_application_class(caller))
        kind = NATIVE_JVM_JNI;
    const bool has_stack =
        caller.length > 0 && kind != NATIVE_JVM_COMPILER && kind != NATIVE_JVM_COLLECTOR && kind != NATIVE_JVM_OTHER;
    return stack_capture_from_hook(has_stack ? thread : 0,
                                   &(struct origin){OOMEN__AREA__AREA_NATIVE, raw_text_of(native_kind_class(kind))});
}

/* A file's mapping is filed under an address that no block can have, as it may be a block too. */
static const void *file_key(const void *mapping)
{
    return (const char *)mapping + 1;
}

__attribute__((noinline)) static void take_sample(enum caller caller, uint32_t uses, const void *block,
                                                  size_t size_bytes, struct call_site site)
{
    thread_ptr thread = hotspot_has(HOTSPOT_FRAMES) ? thread_current() : 0;
    const float copies = allocations_copies(size_bytes, interval_bytes[caller]);
    if (caller == IN_JVM && !stack_is_inside(thread, allocate_memory) && !stack_is_inside(thread, reallocate_memory)) {
        blocks_post_sample(block, OOMEN__AREA__AREA_NATIVE, capture_jvms_own(thread, site.frame), size_bytes, copies);
        return;
    }
    if ((caller == IN_LIBRARY && thread && !thread_runs_native(thread)) || !stack_check_allows_hook(thread))
        thread = 0;
    struct origin origin = {OOMEN__AREA__AREA_NATIVE, {"", 0}};
    if (thread)
        find_owner(thread, &origin);
    if (caller == IN_LIBRARY)
        origin.native_count = unwinder_frames(site.return_address, origin.native_frames, NATIVE_FRAMES_MAX);
    if (uses & (USES_MALLOC | USES_PAGES)) {
        struct origin memory = origin;
        if (uses & USES_PAGES)
            memory.class_name = raw_text_of(native_kind_class(NATIVE_MAPPING));
        blocks_post_sample(block, memory.area, stack_capture_from_hook(thread, &memory), size_bytes, copies);
    }
    if (uses & USES_FILE) {
        origin.area = OOMEN__AREA__AREA_MAPPED;
        if (memmem(origin.class_name.bytes, origin.class_name.length, "sun/nio/ch/", strlen("sun/nio/ch/")))
            origin.class_name = raw_text_of("java/nio/MappedByteBuffer");
        blocks_post_sample(file_key(block), origin.area, stack_capture_from_hook(thread, &origin), size_bytes, copies);
    }
}

static int64_t draw_distance(enum caller caller)
{
    return (int64_t)(-log(chance_draw(&this_thread.chance)) * (double)interval_bytes[caller]) + 1;
}

__attribute__((noinline)) static void end_countdown(enum caller caller, uint32_t uses, const void *block,
                                                    size_t size_bytes, struct call_site site)
{
    if (!this_thread.chance) {
        /* A thread's first call only starts its countdown, from before this block. */
        this_thread.chance = hash_pair(clock_ns(), (uintptr_t)&this_thread) | 1U;
        for (enum caller each = IN_JVM; each < CALLER_COUNT; each++)
            this_thread.left_bytes[each] += interval_bytes[each] ? draw_distance(each) : 0;
        if (this_thread.left_bytes[caller] > 0)
            return;
    }
    this_thread.left_bytes[caller] = draw_distance(caller);
    /* In a forked child, the locks that a sample takes may be held by threads that are not there. */
    if (this_thread.is_sampling || host.is_closing || host_is_forked())
        return;
    const int saved_errno = errno;
    this_thread.is_sampling = true;
    if (has_room_on_stack())
        take_sample(caller, uses, block, size_bytes, site);
    this_thread.is_sampling = false;
    errno = saved_errno;
}

static inline __attribute__((always_inline)) void *noted(enum caller caller, void *block, size_t size_bytes)
{
    if (block && (this_thread.left_bytes[caller] -= (int64_t)size_bytes) <= 0)
        end_countdown(caller, USES_MALLOC, block, size_bytes,
                      (struct call_site){(uintptr_t)__builtin_return_address(0),
                                         caller == IN_JVM ? (uintptr_t)__builtin_frame_address(0) : 0});
    return block;
}

#define NEXT(caller, call, type) ((type)import_next(&hooks[caller][call]))

/* The three calls that both kinds of caller make. */
#define DEFINE_HOOKS(prefix, caller)                                                                                   \
    static void prefix##_free(void *block)                                                                             \
    {                                                                                                                  \
        blocks_note_free(block);                                                                                       \
        NEXT(caller, FREE, void (*)(void *))(block);                                                                   \
    }                                                                                                                  \
    static void *prefix##_realloc(void *block, size_t size_bytes)                                                      \
    {                                                                                                                  \
        blocks_note_free(block);                                                                                       \
        return noted(caller, NEXT(caller, REALLOC, void *(*)(void *, size_t))(block, size_bytes), size_bytes);         \
    }                                                                                                                  \
    static void *prefix##_malloc(size_t size_bytes)                                                                    \
    {                                                                                                                  \
        return noted(caller, NEXT(caller, MALLOC, void *(*)(size_t))(size_bytes), size_bytes);                         \
    }

DEFINE_HOOKS(jvm, IN_JVM)
DEFINE_HOOKS(library, IN_LIBRARY)

static void *library_calloc(size_t count, size_t size_bytes)
{
    return noted(IN_LIBRARY, NEXT(IN_LIBRARY, CALLOC, void *(*)(size_t, size_t))(count, size_bytes),
                 count * size_bytes);
}

static int library_posix_memalign(void **block, size_t alignment, size_t size_bytes)
{
    const int error = NEXT(IN_LIBRARY, POSIX_MEMALIGN, int (*)(void **, size_t, size_t))(block, alignment, size_bytes);
    noted(IN_LIBRARY, error ? NULL : *block, size_bytes);
    return error;
}

static void *library_aligned_alloc(size_t alignment, size_t size_bytes)
{
    return noted(IN_LIBRARY, NEXT(IN_LIBRARY, ALIGNED_ALLOC, void *(*)(size_t, size_t))(alignment, size_bytes),
                 size_bytes);
}

static int library_munmap(void *mapping, size_t size_bytes)
{
    blocks_note_free(mapping);
    blocks_note_free(file_key(mapping));
    return ((int (*)(void *, size_t))import_next(&mapping_hooks[MUNMAP]))(mapping, size_bytes);
}

/* A reservation takes no memory, and a fixed mapping replaces a part of another. */
static uint32_t uses_of(int protection, int flags)
{
    const bool is_anonymous = (uint32_t)flags & MAP_ANONYMOUS;
    const bool is_own = (uint32_t)protection & PROT_WRITE && (is_anonymous || !((uint32_t)flags & MAP_SHARED));
    return (uint32_t)flags & (MAP_FIXED | MAP_NORESERVE) ? 0
                                                         : (is_own ? USES_PAGES : 0U) | (is_anonymous ? 0U : USES_FILE);
}

/* Unlike malloc, mmap is called in signal handlers, where even a first touch of a thread-local may allocate. */
#define DEFINE_MAPPING_HOOK(name, call)                                                                                \
    static void *name(void *wanted, size_t size_bytes, int protection, int flags, int fd, off_t offset)                \
    {                                                                                                                  \
        void *mapping = ((__typeof__(name) *)import_next(&mapping_hooks[call]))(wanted, size_bytes, protection, flags, \
                                                                                fd, offset);                           \
        const uint32_t uses = mapping == MAP_FAILED ? 0 : uses_of(protection, flags);                                  \
        if (uses && !task_may_be_in_handler() && (this_thread.left_bytes[IN_LIBRARY] -= (int64_t)size_bytes) <= 0)     \
            end_countdown(IN_LIBRARY, uses, mapping, size_bytes,                                                       \
                          (struct call_site){(uintptr_t)__builtin_return_address(0)});                                 \
        return mapping;                                                                                                \
    }

DEFINE_MAPPING_HOOK(library_mmap, MMAP)
DEFINE_MAPPING_HOOK(library_mmap64, MMAP64)

/* The kernel refuses a length of 0, whatever the other arguments are. */
static const uintptr_t NO_LENGTH[3] = {0};
static struct import_hook mapping_hooks[MAPPING_CALL_COUNT] = {
    [MUNMAP] = {"munmap", (import_fn *)library_munmap, .harmless_arguments = NO_LENGTH},
    [MMAP] = {"mmap", (import_fn *)library_mmap, .harmless_arguments = NO_LENGTH},
    [MMAP64] = {"mmap64", (import_fn *)library_mmap64, .harmless_arguments = NO_LENGTH},
};

/* Binding a library's lazy slots leaves it five of the smallest blocks, once. */
static void *aligned_block;
static const uintptr_t HARMLESS[CALL_COUNT][3] = {
    [FREE] = {0},      [REALLOC] = {0, 1},         [MALLOC] = {1},
    [CALLOC] = {1, 1}, [ALIGNED_ALLOC] = {16, 16}, [POSIX_MEMALIGN] = {(uintptr_t)&aligned_block, 16, 16}};

#define HOOK(call, name, function) [call] = {name, (import_fn *)(function), .harmless_arguments = HARMLESS[call]}

static struct import_hook hooks[CALLER_COUNT][CALL_COUNT] = {
    {HOOK(FREE, "free", jvm_free), HOOK(REALLOC, "realloc", jvm_realloc), HOOK(MALLOC, "malloc", jvm_malloc)},
    {HOOK(FREE, "free", library_free), HOOK(REALLOC, "realloc", library_realloc),
     HOOK(MALLOC, "malloc", library_malloc), HOOK(CALLOC, "calloc", library_calloc),
     HOOK(POSIX_MEMALIGN, "posix_memalign", library_posix_memalign),
     HOOK(ALIGNED_ALLOC, "aligned_alloc", library_aligned_alloc)},
};

static uint64_t interval_for(uint64_t limit_bytes)
{
    return clamped(limit_bytes / SAMPLES_PER_AREA, INTERVAL_MIN_BYTES, INTERVAL_MAX_BYTES);
}

void native_arm_unsafe(JNIEnv *jni)
{
    if (interval_bytes[IN_JVM] || !hotspot_has(HOTSPOT_FRAMES))
        return;
    interval_bytes[IN_JVM] = interval_for(least(buffers_read().direct_limit_bytes, latest.process_limit_bytes));
    allocate_memory = method_slot_named(jni, jdk.unsafe->class_name, jdk.unsafe->allocate, "(J)J");
    reallocate_memory = method_slot_named(jni, jdk.unsafe->class_name, jdk.unsafe->reallocate, "(JJ)J");
    jvm_mallocs_open();
    if (allocate_memory.klass && reallocate_memory.klass)
        imports_hook(imports_is_libjvm, hooks[IN_JVM], MALLOC + 1);
}

/* Left out: libc and the loader, which allocate under their own locks, ourselves, and what we use to take a sample. */
static bool is_application_library(const char *file_name)
{
    static const char *const others[] = {"libjvm.",   "liboomen",   "libc.",           "libc-",
                                         "ld-",       "libpthread", "libdl.",          "libdl-",
                                         "libunwind", "libgcc_s",   "libasyncProfiler"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strncmp(file_name, others[i], strlen(others[i])) == 0)
            return false;
    return true;
}

/* An allocator maps under its own locks, and its blocks are sampled already. */
static bool maps_for_itself(const char *file_name)
{
    return is_application_library(file_name) && !allocator_is_library(file_name);
}

static bool is_java_code(uintptr_t address)
{
    return code_blob_at(address) != 0;
}

void native_arm_libraries(void)
{
    static uint64_t hooked_load_count;
    if (!hotspot_has(HOTSPOT_TABLES))
        return;
    if (!interval_bytes[IN_LIBRARY]) {
        interval_bytes[IN_LIBRARY] = interval_for(latest.process_limit_bytes);
        unwinder_open(hotspot_has(HOTSPOT_CODE) ? is_java_code : NULL);
    }
    const uint64_t load_count = imports_load_count();
    if (load_count != hooked_load_count) {
        imports_hook(is_application_library, hooks[IN_LIBRARY], CALL_COUNT);
        imports_hook(maps_for_itself, mapping_hooks, MAPPING_CALL_COUNT);
    }
    hooked_load_count = load_count;
    is_armed = true;
}

bool native_is_armed(void)
{
    return is_armed;
}
