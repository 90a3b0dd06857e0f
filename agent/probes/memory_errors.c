#include "agent/probes/memory_errors.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/failed_allocation.h"
#include "agent/hotspot/hotspot.h"
#include "agent/os/clock.h"
#include "agent/os/helper_process.h"
#include "agent/os/imports.h"
#include "agent/probes/buffers.h"
#include "agent/probes/failures.h"
#include "agent/probes/stack_capture.h"
#include "agent/probes/stack_check.h"
#include "agent/probes/threads.h"
#include "agent/shared/host.h"

#include "agent/heap/walk_budget.h"
#include "agent/shared/latest.h"
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>

enum {
    THREADS_WAIT_MS = 200,
    FIRST_REPORT_WAIT_MS = 1000,
    ERROR_FRAMES = 16, /* within which the code that raised an error is found */
};

static struct import_hook format_hooks[2], fill_hook;
static jclass error_class;

/* The thread whose error was reported by the first hook, and will come to ResourceExhausted as well. */
static _Atomic thread_ptr reported_thread;
static _Atomic uint32_t first_was_reported;

/* Why the JVM could not start. It is in the middle of its own line then, so ours wait for its exit. */
static struct name startup_oom;

static Oomen__Area area_of(const char *message)
{
    if (strstr(message, "native thread"))
        return OOMEN__AREA__AREA_THREADS;
    if (strstr(message, "class space"))
        return OOMEN__AREA__AREA_CLASS_SPACE;
    return strstr(message, "Metaspace") ? OOMEN__AREA__AREA_METASPACE : OOMEN__AREA__AREA_HEAP;
}

static void describe_request(struct failure *failure, thread_ptr thread, uintptr_t stack_low)
{
    struct name name;
    uint64_t size_bytes = UNKNOWN;
    const bool is_over_limit = failure->message.kind == OOMEN__FAILURE_KIND__FAILURE_ARRAY_LIMIT;
    if (failure->message.area != OOMEN__AREA__AREA_HEAP || !hotspot_has(HOTSPOT_FRAMES | HOTSPOT_OBJECTS) ||
        !failed_allocation_find(thread, stack_low, is_over_limit, name_clear(&name), &size_bytes))
        return;
    failure->message.request_class = failure_keep(failure, &name);
    SET_KNOWN(&failure->message, request_bytes, size_bytes);
}

struct scene {
    struct failure *failure;
    thread_ptr thread;
    uintptr_t stack_low;
    const char *message; /* as the JVM passed it */
};

/* In the helper process. On the VM thread, the failing thread has to be found first. */
static void describe_without_jvmti(void *argument)
{
    struct scene *scene = argument;
    struct failure *failure = scene->failure;
    if (!scene->thread &&
        !failed_allocation_find_thread(scene->stack_low, scene->message, &scene->thread, &scene->stack_low))
        return;
    describe_request(failure, scene->thread, scene->stack_low);
    struct java_frame frames[FAILURE_FRAMES_MAX];
    struct frame_cursor cursor;
    frames_start(&cursor, scene->thread);
    const size_t count = frames_decode_all(&cursor, frames, FAILURE_FRAMES_MAX);
    struct name name;
    if (!failure->message.thread)
        failure_name_thread(failure, scene->thread, false);
    for (size_t i = 0; i < count; i++) {
        method_name_frame(frames[i].method, frames[i].bci, name_clear(&name));
        failure_add_frame(failure, failure->stack, &failure->message.n_stack, &name);
    }
}

/* On the failing thread inside the JVM, or on the VM thread: JNI and JVMTI are forbidden. */
static void report_inside_jvm(const char *message)
{
    const char *command = vm_flag_text("OnOutOfMemoryError");
    const bool is_fatal = !host.is_live || vm_flag_is_on("ExitOnOutOfMemoryError") ||
                          vm_flag_is_on("CrashOnOutOfMemoryError") || strstr(command, "kill");
    /* The JVM formats a line for each flag, and only for its first error. */
    const bool is_admitted = !first_was_reported && failures_admit(area_of(message), is_fatal);
    first_was_reported = 1;
    wake_all(&first_was_reported);
    if (!is_admitted)
        return;
    struct failure failure;
    failure_start(&failure, area_of(message), message);
    SET(&failure.message, fatal, is_fatal);
    struct scene scene = {&failure, 0, (uintptr_t)__builtin_frame_address(0), message};
    if (hotspot_has(HOTSPOT_FRAMES)) {
        scene.thread = thread_current();
        if (scene.thread)
            failure_name_thread(&failure, scene.thread, true);
        helper_run(describe_without_jvmti, &scene);
    }
    reported_thread = scene.thread;
    failures_report(&failure, WALK_INSIDE_JVM, walk_budget_at_failure_us());
    threads_record_without_jvmti();
    inbox_sync(clock_us() + MS_US(THREADS_WAIT_MS));
}

void memory_errors_report_startup_oom(void)
{
    if (host.is_live || !hotspot_has(HOTSPOT_TABLES))
        return;
    /* Several of the JVM's threads may give up at once, and none must end the process under the first. */
    static pthread_mutex_t exiting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&exiting);
    /* A little later in the start, it is Java code that prints the error. */
    counters_open_symbols();
    if (startup_oom.length || counters_metaspace_errors() > 0)
        report_inside_jvm(startup_oom.length ? startup_oom.text : "Metaspace");
    pthread_mutex_unlock(&exiting);
}

static void watch_format(const char *format, va_list arguments)
{
    const bool is_report = strchr("j#AT", format[0]) && format[0] && strstr(format, "java.lang.OutOfMemoryError: %s");
    /* Before it has started, the JVM has no errors to throw, and says "OutOfMemoryError" and ": %s" separately. */
    const bool may_be_startup_oom = format[0] == ':' && !host.is_live && strcmp(format, ": %s") == 0;
    if (!is_report && !may_be_startup_oom)
        return;
    va_list copy;
    va_copy(copy, arguments);
    const char *message = va_arg(copy, const char *);
    va_end(copy);
    const int saved_errno = errno;
    if (message && is_report)
        report_inside_jvm(message);
    else if (message && !startup_oom.length &&
             (area_of(message) != OOMEN__AREA__AREA_HEAP || strstr(message, "heap space")))
        name_add(name_clear(&startup_oom), message);
    errno = saved_errno;
}

static int format_text(char *text, size_t size_bytes, const char *format, va_list arguments)
{
    watch_format(format, arguments);
    return ((int (*)(char *, size_t, const char *, va_list))import_next(&format_hooks[0]))(text, size_bytes, format,
                                                                                           arguments);
}

static int format_checked_text(char *text, size_t size_bytes, int level, size_t room_bytes, const char *format,
                               va_list arguments)
{
    watch_format(format, arguments);
    return ((int (*)(char *, size_t, int, size_t, const char *, va_list))import_next(&format_hooks[1]))(
        text, size_bytes, level, room_bytes, format, arguments);
}

void memory_errors_watch_reports(void)
{
    format_hooks[0] = (struct import_hook){"vsnprintf", (import_fn *)format_text};
    format_hooks[1] = (struct import_hook){"__vsnprintf_chk", (import_fn *)format_checked_text};
    if (hotspot_has(HOTSPOT_TABLES))
        imports_hook(imports_is_libjvm, format_hooks, COUNT_OF(format_hooks));
}

static void describe_by_jvmti(JNIEnv *jni, struct failure *failure, jint skipped_frames)
{
    jvmtiFrameInfo frames[FAILURE_FRAMES_MAX];
    jint count = 0;
    struct name name;
    threads_name(jni, NULL, name_clear(&name));
    failure->message.thread = failure_keep(failure, &name);
    if ((*host.jvmti)->GetStackTrace(host.jvmti, NULL, skipped_frames, FAILURE_FRAMES_MAX, frames, &count) !=
        JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < count; i++) {
        stack_name_by_jvmti(jni, &frames[i], name_clear(&name));
        failure_add_frame(failure, failure->stack, &failure->message.n_stack, &name);
    }
}

static void report_from_native(JNIEnv *jni, struct failure *failure)
{
    buffers_poll_fields(jni);
    failures_report(failure, WALK_HELD, walk_budget_at_failure_us());
    if (failure->message.count == 1)
        threads_record(jni);
}

static const char *thread_limit_name(void)
{
    static const char *const names[] = {NULL, "the cgroup's pids.max", "the user's process limit (ulimit -u)",
                                        "the address space limit (ulimit -v)",
                                        "the system's limit on threads or mappings"};
    return (size_t)latest.thread_limit_kind < COUNT_OF(names) ? names[latest.thread_limit_kind] : NULL;
}

/* Another thread's error is on its way to a flag's action, which may need a safepoint and may end the JVM. If this
 * thread took the turn to report, each would hold up the other. */
static void let_first_error_pass(void)
{
    if (first_was_reported || !(format_hooks[0].next || format_hooks[1].next) || !*vm_flag_text("OnOutOfMemoryError"))
        return;
    wait_while(&first_was_reported, 0, clock_us() + MS_US(FIRST_REPORT_WAIT_MS));
    first_was_reported = 1;
}

void JNICALL memory_errors_on_exhausted(jvmtiEnv *jvmti, JNIEnv *jni, jint flags, const void *reserved,
                                        const char *description)
{
    (void)jvmti;
    (void)reserved;
    const thread_ptr thread = hotspot_has(HOTSPOT_METADATA) ? thread_of(jni) : 0;
    thread_ptr expected = thread;
    const char *message = description ? description : "";
    const Oomen__Area area = flags & JVMTI_RESOURCE_EXHAUSTED_THREADS ? OOMEN__AREA__AREA_THREADS : area_of(message);
    if (area != OOMEN__AREA__AREA_THREADS)
        let_first_error_pass();
    if ((thread && atomic_compare_exchange_strong(&reported_thread, &expected, 0)) || !failures_admit(area, false))
        return;
    struct failure failure;
    failure_start(&failure, area, message);
    if (area == OOMEN__AREA__AREA_THREADS)
        failure.message.detail = (char *)thread_limit_name();
    if (stack_check_allows_hook(thread))
        describe_request(&failure, thread, (uintptr_t)__builtin_frame_address(0));
    describe_by_jvmti(jni, &failure, 0);
    report_from_native(jni, &failure);
}

/* Where the JDK and Netty raise the error themselves. One that an application makes, perhaps to keep for later, is
 * not a failure. A long is in the second of its slots. */
static const struct raiser {
    const char *frame;
    Oomen__Area area;
    const char *message;
    int32_t size_slot; /* of the local variable with the size; -1 if there is none */
    uint64_t size_mask;
} raisers[] = {
    {"java.nio.Bits.reserveMemory", OOMEN__AREA__AREA_DIRECT, "Cannot reserve direct buffer memory", 1, UINT64_MAX},
    {".PlatformDependent.incrementMemoryCounter", OOMEN__AREA__AREA_DIRECT, "Netty's limit on direct memory", 0,
     UINT32_MAX},
    {".misc.Unsafe.allocateMemory", OOMEN__AREA__AREA_NATIVE, "Unable to allocate native memory", -1},
    {".misc.Unsafe.reallocateMemory", OOMEN__AREA__AREA_NATIVE, "Unable to allocate native memory", -1},
    {"sun.nio.ch.FileChannelImpl.map0", OOMEN__AREA__AREA_MAPPED, "Map failed", -1},
    {"FileDispatcherImpl.map0", OOMEN__AREA__AREA_MAPPED, "Map failed", -1},
    {"jdk.internal.util.ArraysSupport.hugeLength", OOMEN__AREA__AREA_HEAP, "Required array length exceeds VM limit",
     -1},
    {".hugeCapacity", OOMEN__AREA__AREA_HEAP, "Required array length exceeds VM limit", -1},
};

/* JNI code raises the error when malloc or mmap fails. These native methods raise it for another reason: a thread that
 * could not start has been reported by the JVM, and reflection only constructs what it is asked to. */
static bool is_native_raiser(const jvmtiFrameInfo *frame, const char *name)
{
    return frame->location < 0 && !strstr(name, "java.lang.Thread.start") && !strstr(name, ".newInstance") &&
           !strstr(name, "java.lang.invoke.");
}

/* The first frame below the error's own constructors, if it is one of the raisers. */
static const struct raiser *find_raiser(JNIEnv *jni, jint *depth)
{
    jvmtiFrameInfo frames[ERROR_FRAMES];
    jint count = 0;
    if ((*host.jvmti)->GetStackTrace(host.jvmti, NULL, 0, ERROR_FRAMES, frames, &count) != JVMTI_ERROR_NONE)
        return NULL;
    for (*depth = 0; *depth < count; ++*depth) {
        struct name name;
        stack_name_by_jvmti(jni, &frames[*depth], name_clear(&name));
        if (strstr(name.text, ".<init>") || strstr(name.text, ".fillInStackTrace"))
            continue;
        for (const struct raiser *raiser = raisers; raiser < raisers + COUNT_OF(raisers); raiser++)
            if (strstr(name.text, raiser->frame))
                return raiser;
        static const struct raiser native = {NULL, OOMEN__AREA__AREA_NATIVE, "A native method ran out of memory", -1};
        return is_native_raiser(&frames[*depth], name.text) ? &native : NULL;
    }
    return NULL;
}

static void describe_size(JNIEnv *jni, struct failure *failure, const struct raiser *raiser, jint depth)
{
    if (raiser->size_slot < 0 || !stack_check_allows_hook(thread_of(jni)))
        return;
    failure->message.request_class = (char *)"java.nio.DirectByteBuffer";
    struct frame_cursor cursor;
    struct machine_frame frame;
    struct java_frame inlined[INLINED_MAX];
    frames_start(&cursor, thread_of(jni));
    for (size_t above = 0; above <= (size_t)depth && frames_next(&cursor, &frame);
         above += frame_methods(&frame, inlined)) {
        uint64_t size_bytes = 0;
        if (above == (size_t)depth && frame_local(&cursor, &frame, (uint32_t)raiser->size_slot, &size_bytes) &&
            size_bytes)
            SET(&failure->message, request_bytes, size_bytes & raiser->size_mask);
    }
}

__attribute__((noinline)) static void report_raised(JNIEnv *jni)
{
    jint depth = 0;
    const struct raiser *raiser = find_raiser(jni, &depth);
    if (!raiser || !failures_admit(raiser->area, false))
        return;
    struct failure failure;
    failure_start(&failure, raiser->area, raiser->message);
    describe_size(jni, &failure, raiser, depth);
    describe_by_jvmti(jni, &failure, depth);
    report_from_native(jni, &failure);
}

/* Every exception comes through here, so the usual case is one check of its class. */
static void fill_in_stack_trace(JNIEnv *jni, jobject throwable)
{
    import_fn *next = import_next(&fill_hook);
    if ((*jni)->IsInstanceOf(jni, throwable, error_class))
        report_raised(jni);
    ((void (*)(JNIEnv *, jobject))next)(jni, throwable);
}

static bool is_libjava(const char *file_name)
{
    return strcmp(file_name, "libjava.so") == 0;
}

void memory_errors_watch(JNIEnv *jni)
{
    host_enable(JVMTI_EVENT_RESOURCE_EXHAUSTED, true);
    jclass found = hotspot_has(HOTSPOT_TABLES) ? (*jni)->FindClass(jni, "java/lang/OutOfMemoryError") : NULL;
    (*jni)->ExceptionClear(jni);
    error_class = found ? (*jni)->NewGlobalRef(jni, found) : NULL;
    fill_hook = (struct import_hook){"JVM_FillInStackTrace", (import_fn *)fill_in_stack_trace};
    if (error_class)
        imports_hook(is_libjava, &fill_hook, 1);
}
