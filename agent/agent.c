/* The entry points, and the order in which the agent comes up and goes down.
 *
 * Whatever goes wrong here, the JVM is told that all is well: an error would stop it from starting. */
#include "agent/attach_reply.h"
#include "agent/heap/walker.h"
#include "agent/hotspot/counters.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/self_test.h"
#include "agent/jvm_worker.h"
#include "agent/os/clock.h"
#include "agent/os/notes.h"
#include "agent/os/numbers.h"
#include "agent/probes/allocations.h"
#include "agent/probes/buffers.h"
#include "agent/probes/classes.h"
#include "agent/probes/endings.h"
#include "agent/probes/gc.h"
#include "agent/probes/identity.h"
#include "agent/probes/memory_errors.h"
#include "agent/probes/overflows.h"
#include "agent/probes/stack_check.h"
#include "agent/probes/thread_starts.h"
#include "agent/probes/threads.h"
#include "agent/recorder/alert_log.h"
#include "agent/recorder/recorder.h"
#include "agent/shared/host.h"
#include "agent/sinks/log.h"

#include "agent/hotspot/gc_traits.h"
#include "agent/os/allocator.h"
#include "agent/os/library.h"
#include "agent/os/task.h"
#include "agent/shared/walk_state.h"
#include "agent/shared/worker_requests.h"
#include "proto/thread_names.h"
#include <stdlib.h>
#include <unistd.h>

enum { LOCAL_REFERENCES = 64, EXIT_THREADS_AFTER_MS = 200 };

static void complain(const char *line)
{
    log_say("%s", line);
}

/* What both recording and inspecting need of a live JVM. */
static void learn_jvm(JNIEnv *jni)
{
    self_test_parts(host.jvmti, jni);
    buffers_open(jni);
    walker_open(jni);
    gc_open();
}

/* A short program can end while the agent is still attaching. What then fails is not worth a line. */
static bool has_jvm_ended(void)
{
    jvmtiPhase phase = JVMTI_PHASE_LIVE;
    return (*host.jvmti)->GetPhase(host.jvmti, &phase) == JVMTI_ERROR_NONE && phase == JVMTI_PHASE_DEAD;
}

static void start_probes(JNIEnv *jni)
{
    allocator_find();
    gc_watch(true);
    host_enable(JVMTI_EVENT_CLASS_LOAD, true);
    classes_survey(jni);
    buffers_poll(jni);
    memory_errors_watch(jni);
    overflows_watch();
    if (!jvm_worker_start(jni)) {
        if (!has_jvm_ended())
            log_say("the JVM would not start the agent's thread, so only gauges and failures are recorded");
        return;
    }
    thread_starts_open(jni);
    if (!has_jvm_ended())
        allocations_start();
}

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    (void)thread;
    if (!host.is_recording || (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK)
        return;
    learn_jvm(jni);
    start_probes(jni);
    host.is_live = true;
    inbox_wake();
    (*jni)->PopLocalFrame(jni, NULL);
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti;
    if (!host.is_recording || !host.is_live)
        return;
    const bool may_linger = !gc_traits.may_hang_in_death;
    walk_state.cancellations++;
    buffers_poll(jni);
    if (may_linger && clock_us() > MS_US(EXIT_THREADS_AFTER_MS))
        threads_record(jni);
    host.is_closing = true;
    stack_check_say_counts();
    worker_request(WORKER_UPKEEP); /* the JVM's exit waits for a thread that is asleep in native code */
    if (may_linger)
        endings_note_death();
    else
        endings_put_off_death();
}

static bool open_jvmti(JavaVM *vm)
{
    if ((*vm)->GetEnv(vm, (void **)&host.jvmti, JVMTI_VERSION_1_2) != JNI_OK) {
        host.jvmti = NULL;
        log_say("this JVM has no JVMTI, so nothing is recorded");
        return false;
    }
    host.pid = getpid();
    jvmtiEnv *jvmti = host.jvmti;
    /* One at a time, as a JVM may lack some. */
    static const jvmtiCapabilities wanted[] = {{.can_generate_garbage_collection_events = 1},
                                               {.can_get_line_numbers = 1},
                                               {.can_generate_resource_exhaustion_heap_events = 1},
                                               {.can_generate_resource_exhaustion_threads_events = 1}};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        (*jvmti)->AddCapabilities(jvmti, &wanted[i]);
    const jvmtiEventCallbacks callbacks = {
        .VMInit = on_init,
        .VMDeath = on_death,
        .ClassLoad = classes_on_load,
        .GarbageCollectionStart = gc_on_start,
        .GarbageCollectionFinish = gc_on_finish,
        .ResourceExhausted = memory_errors_on_exhausted,
        .SampledObjectAlloc = allocations_on_sample,
    };
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    if (host.options.internals)
        self_test_tables(jvmti);
    else
        notes_add("Internals are off (internals=off), so there are no spaces, regions, ages, headers or holders, and "
                  "nothing of metaspace or the code cache.");
    return true;
}

static bool start_recorder(void)
{
    identity_learn();
    alert_log_open();
    if (!recorder_start()) {
        log_say("there is no thread to be had, so nothing is recorded");
        return false;
    }
    endings_watch();
    memory_errors_watch_reports();
    host_enable(JVMTI_EVENT_VM_DEATH, true);
    return true;
}

typedef jint JNICALL entry_point(JavaVM *vm, char *options, void *reserved);

static entry_point *entry_of_earlier_copy(const char *name)
{
    return (entry_point *)library_export_of_other_copy("liboomen.so", name);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    if (host.jvmti || entry_of_earlier_copy("Agent_OnLoad"))
        return JNI_OK; /* named twice, as by the command line and JAVA_TOOL_OPTIONS */
    clock_start(0);
    options_parse(options, &host.options, complain);
    thread_names_keep_full(host.options.full_thread_names);
    if (open_jvmti(vm) && start_recorder())
        host_enable(JVMTI_EVENT_VM_INIT, true);
    return JNI_OK;
}

static void attach(JavaVM *vm, JNIEnv *jni, const struct options *options)
{
    const bool is_first = !host.jvmti;
    if (is_first || (!host.is_recording && !options->inspect))
        host.options = *options;
    thread_names_keep_full(host.options.full_thread_names);
    if (is_first) {
        clock_start(process_age_us());
        if (!open_jvmti(vm))
            return;
        identity_learn();
        learn_jvm(jni);
        if (hotspot_has(HOTSPOT_TABLES))
            counters_open_symbols();
    }
    if (!host.is_recording && !options->inspect) {
        host.attached_at_us = clock_us();
        if (start_recorder())
            start_probes(jni);
    }
    const bool is_only_inspecting = !host.is_recording;
    if (is_only_inspecting) {
        gc_watch(true);
        classes_survey(jni);
    }
    host.is_live = true;
    if (*options->reply)
        attach_reply_write(jni, options->reply, options->inspect);
    if (is_only_inspecting)
        gc_watch(false);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *text, void *reserved)
{
    entry_point *earlier = entry_of_earlier_copy("Agent_OnAttach");
    if (earlier)
        return earlier(vm, text, reserved);
    JNIEnv *jni = NULL;
    struct options *options = malloc(sizeof *options);
    if (options && (*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_6) == JNI_OK &&
        (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) == JNI_OK) {
        options_parse(text, options, complain);
        attach(vm, jni, options);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    free(options);
    return JNI_OK;
}
